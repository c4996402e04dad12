"""The tab that lists, searches, adds, edits and deletes a user's memories."""

from typing import Any

import gradio as gr

from gieok.agent import Hit, InputError, Memory, Turn
from gieok.demo.errors import errors_on_page
from gieok.demo.memory_panel import origin

_LISTED = 50


def build_editor(memory: Memory, user: gr.Textbox, tab: gr.Tab) -> list[Any]:
    """Returns the events that erase something, which the rest of the page must then drop too."""

    def refresh(user: str, query: str) -> tuple[Any, ...]:
        name = user.strip()
        with errors_on_page():
            if query.strip():
                hits = memory.search(query, user=name, k=_LISTED)
            else:
                hits = memory.list(user=name, limit=_LISTED) if name else []
        note = "Pick one to edit or delete it." if hits else "There are none."
        if len(hits) == _LISTED:
            note += f" These are the first {_LISTED}: search for others."
        choices = [(_label(hit), hit.id) for hit in hits]
        return gr.Radio(choices=choices, value=None, info=note), {h.id: h.text for h in hits}, ""

    def add(user: str, text: str) -> None:
        with errors_on_page():
            memory.add([Turn(user.strip(), text)], user=user.strip())

    def save(user: str, id_: int | None, text: str) -> None:
        with errors_on_page():
            memory.edit(_picked(id_), text, user=user.strip())

    def delete(user: str, id_: int | None) -> None:
        with errors_on_page():
            memory.delete(_picked(id_), user=user.strip())

    def forget(user: str, typed: str) -> str:
        with errors_on_page():
            if typed.strip() != user.strip():
                raise InputError("type the user's name to confirm")
            memory.forget(user=user.strip())
        return ""

    texts = gr.State({})
    query = gr.Textbox("", label="Search", placeholder="All, the latest first", submit_btn=True)
    listed = gr.Radio(label="Memories", elem_id="stored")
    text = gr.Textbox("", label="Text")
    with gr.Row():
        adding, saving = gr.Button("Add as new"), gr.Button("Save edit")
        deleting = gr.Button("Delete", variant="stop")
    with gr.Accordion("Forget everything", open=False):
        typed = gr.Textbox("", label="Type the name to confirm", info="This cannot be undone.")
        forgetting = gr.Button("Forget me", variant="stop")

    listed.input(lambda texts, id_: texts.get(id_, ""), [texts, listed], text)
    # They wait for a reply that is under way, which would put the erased words back on the page.
    erasures = [
        saving.click(save, [user, listed, text], concurrency_id="chat"),
        deleting.click(delete, [user, listed], concurrency_id="chat"),
        forgetting.click(forget, [user, typed], typed, concurrency_id="chat"),
    ]
    view = (refresh, [user, query], [listed, texts, text])
    for change in (adding.click(add, [user, text]), *erasures):
        change.success(*view)
    gr.on([tab.select, query.submit, user.change], *view, trigger_mode="always_last")
    return erasures


def _label(hit: Hit) -> str:
    return f"{hit.text} ({origin(hit)})"


def _picked(id_: int | None) -> int:
    if id_ is None:
        raise InputError("pick a memory first")
    return id_
