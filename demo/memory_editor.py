"""The tab that lists, searches, adds, edits and deletes a user's memories."""

from textwrap import shorten
from typing import Any

import gradio as gr

from gieok.agent import Hit, InputError, Turn
from gieok.demo.cast import Cast
from gieok.demo.errors import errors_on_page
from gieok.demo.identity import Identity
from gieok.demo.labels import Labels
from gieok.demo.panels import origin

_LISTED = 50
_SOURCE_CHARS = 160


def build_editor(cast: Cast, who: Identity, labels: Labels, tab: gr.Tab) -> list[Any]:
    """Returns the events that erase something, which the rest of the page must then drop too."""

    def refresh(user: str, name: str, query: str) -> tuple[Any, ...]:
        user = user.strip()
        with errors_on_page():
            memory = cast.agent(name).memory
            if user and query.strip():
                hits = memory.search(query, user=user, k=_LISTED)
            else:
                hits = memory.list(user=user, limit=_LISTED) if user else []
            sources = memory.finder.of_turns([hit.sources[0] for hit in hits], user, ["turn"])
        note = labels.pick_one if hits else labels.none
        if len(hits) == _LISTED:
            note += " " + labels.only_first.format(_LISTED)
        choices = [(_label(hit, sources[hit.sources[0]], labels), hit.id) for hit in hits]
        return gr.Radio(choices=choices, value=None, info=note), {h.id: h.text for h in hits}

    def picked(id_: int | None) -> int:
        if id_ is None:
            raise InputError(labels.unpicked)
        return id_

    def add(user: str, name: str, text: str) -> None:
        with errors_on_page():
            cast.agent(name).memory.add([Turn(user.strip(), text)], user=user.strip())

    def save(user: str, name: str, id_: int | None, text: str) -> None:
        with errors_on_page():
            cast.agent(name).memory.edit(picked(id_), text, user=user.strip())

    def delete(user: str, name: str, id_: int | None) -> None:
        with errors_on_page():
            cast.agent(name).memory.delete(picked(id_), user=user.strip())

    def forget(user: str, name: str, typed: str) -> str:
        with errors_on_page():
            if typed.strip() != user.strip():
                raise InputError(labels.unconfirmed)
            cast.agent(name).memory.forget(user=user.strip())
        return ""

    texts, whose = gr.State({}), [who.user, who.name]
    query = gr.Textbox("", label=labels.search, placeholder=labels.search_hint, submit_btn=True)
    listed = gr.Radio(label=labels.memories, elem_id="stored")
    text = gr.Textbox("", label=labels.text)
    with gr.Row():
        adding, saving = gr.Button(labels.add, min_width=90), gr.Button(labels.save, min_width=90)
        deleting = gr.Button(labels.delete, variant="stop", min_width=90)
    with gr.Accordion(labels.forget_all, open=False):
        typed = gr.Textbox("", label=labels.confirm, info=labels.confirm_hint)
        forgetting = gr.Button(labels.forget, variant="stop")

    listed.input(lambda texts, id_: texts.get(id_, ""), [texts, listed], text)
    # They wait for a reply that is under way, which would put the erased words back on the page.
    erasures = [
        saving.click(save, [*whose, listed, text], concurrency_id="chat"),
        deleting.click(delete, [*whose, listed], concurrency_id="chat"),
        forgetting.click(forget, [*whose, typed], typed, concurrency_id="chat"),
    ]
    view = (refresh, [*whose, query], [listed, texts])
    for change in (adding.click(add, [*whose, text]), *erasures):
        emptied = change.success(lambda: "", None, text, show_progress="hidden")
        emptied.then(*view, show_progress="hidden")
    changes = [tab.select, query.submit, who.user.change, who.name.change]
    gr.on(changes, *view, trigger_mode="always_last", show_progress="hidden")
    return erasures


def _label(hit: Hit, turn: list[Hit], labels: Labels) -> str:
    about = origin(hit, labels)
    if hit.kind == "summary" and turn:
        said = shorten(" ".join(passage.text for passage in turn), _SOURCE_CHARS, placeholder="…")
        about += " · " + labels.source.format(said)
    return f"{hit.text}\n{about}"
