"""Who talks to whom: the user's name and the persona, which the browser keeps."""

import secrets
from dataclasses import dataclass
from typing import Any

import gradio as gr

from gieok.agent import read_persona
from gieok.demo.cast import Cast
from gieok.demo.labels import Labels
from gieok.demo.uploads import uploaded

# Gradio encrypts browser state with this. Its default is random, which would make every browser
# a new user at each restart. The state is the browser's own name and personas: no secret.
_STATE_KEY = "gieok-demo"
_NAME_CHARS = 100
Saved = dict[str, Any]


@dataclass(frozen=True)
class Identity:
    user: gr.Textbox
    name: gr.Textbox  # the persona's
    persona: gr.Textbox
    greeting: gr.Textbox


class IdentityPanel:
    def __init__(self, cast: Cast, labels: Labels, page: gr.Blocks) -> None:
        self._first = cast.first
        self._given = {name: ["\n".join(p), p.greeting] for name, p in cast.personas.items()}
        saved = gr.BrowserState({}, storage_key="gieok", secret=_STATE_KEY)
        picked = gr.Dropdown(list(self._given), label=labels.character, info=labels.character_hint)
        persona = gr.Textbox(label=labels.persona, info=labels.persona_hint, lines=4, max_lines=8)
        upload = gr.UploadButton(labels.upload_persona, size="md", elem_id="upload-persona")
        user = gr.Textbox(label=labels.user, info=labels.user_hint)
        # They change together with the text, where the list has changed before it.
        name, greeting = gr.Textbox(visible="hidden"), gr.Textbox(visible="hidden")
        self.fields = Identity(user, name, persona, greeting)

        shown = [picked, name, persona, greeting]
        page.load(self._restore, saved, [user, *shown])
        picked.input(self._pick, [saved, picked], shown)
        upload.upload(self._upload, [saved, upload], shown)
        gr.on(
            [user.change, name.change, persona.change],
            self._save,
            [saved, user, name, persona, greeting],
            saved,
            trigger_mode="always_last",
        )

    def _personas(self, saved: Saved) -> dict[str, list[str]]:
        # An edit holds only while the demo is started with the persona that it was made to.
        kept = saved.get("personas", {}).items()
        return self._given | {n: now for n, (was, now) in kept if was == self._given.get(n)}

    def _restore(self, saved: Saved) -> tuple[Any, ...]:
        user = saved.get("user") or f"guest-{secrets.token_hex(4)}"
        return user, *self._pick(saved, saved.get("picked"))

    def _pick(self, saved: Saved, name: str | None) -> tuple[Any, ...]:
        personas = self._personas(saved)
        return _showing(personas, name if name in personas else self._first)

    def _upload(self, saved: Saved, upload: str) -> tuple[Any, ...]:
        with uploaded(upload) as path:
            read = read_persona(path, path.name)
        name = (read.name or path.stem)[:_NAME_CHARS]
        return _showing(self._personas(saved) | {name: ["\n".join(read), read.greeting]}, name)

    def _save(self, saved: Saved, user: str, name: str, persona: str, greeting: str) -> Saved:
        personas = self._personas(saved) | ({name: [persona, greeting]} if persona.strip() else {})
        changed = {
            n: [self._given.get(n), p] for n, p in personas.items() if p != self._given.get(n)
        }
        return {"user": user, "picked": name, "personas": changed}


def _showing(personas: dict[str, list[str]], name: str) -> tuple[Any, ...]:
    return gr.Dropdown(list(personas), value=name), name, *personas[name]
