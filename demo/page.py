"""The demo's layout, and which event does what."""

from typing import Any

import gradio as gr

from gieok.demo.cast import Cast
from gieok.demo.conversation import Conversation, Shown
from gieok.demo.identity import IdentityPanel
from gieok.demo.labels import Labels
from gieok.demo.memory_editor import build_editor
from gieok.demo.panels import render_candidates, render_memories
from gieok.demo.summary_tab import build_summary_tab

# The chat's own bin would clear the page alone, so the buttons below it stand in.
CSS = """
#stored label { width: 100% }
#stored .wrap:has(label) { max-height: 420px; overflow-y: auto }
#stored label span { white-space: pre-line; overflow-wrap: anywhere }
#chat .icon-button-wrapper { display: none }
#chat .message span { white-space: pre-line }
"""
_NARROWEST = 280


def build_page(cast: Cast, labels: Labels) -> gr.Blocks:
    page = gr.Blocks(title="gieok", analytics_enabled=False)
    with page:
        gr.Markdown(f"# gieok 기억\n{labels.intro}")
        with gr.Row():
            with gr.Column(scale=3, min_width=_NARROWEST):
                with gr.Tab(labels.chat):
                    chat, message, buttons = _chat_tab(labels)
                memory_tab, summary_tab = gr.Tab(labels.memory), gr.Tab(labels.summarize)
            with gr.Column(scale=2, min_width=_NARROWEST):
                with gr.Accordion(labels.memories_used):
                    used = gr.HTML(render_memories([], labels), elem_id="memories", max_height=220)
                with gr.Accordion(labels.candidates):
                    ranked = gr.HTML(render_candidates([], labels), elem_id="candidates")
                who = IdentityPanel(cast, labels, page).fields
        with memory_tab:
            erasures = build_editor(cast, who, labels, memory_tab)
        with summary_tab:
            build_summary_tab(cast, who, labels)

        talk, shown = Conversation(cast, labels), gr.State(Shown())
        given = [shown, who.user, who.name, who.persona, who.greeting]
        # Each waits for a reply that is under way: cancelling that can leave the page deaf.
        in_turn: dict[str, Any] = {
            "outputs": [shown, chat, used, ranked, message],
            "concurrency_id": "chat",
            "show_progress": "hidden",
        }
        # The default mode ignores a message that is sent during a reply.
        message.submit(talk.send, [*given, message], trigger_mode="always_last", **in_turn)
        actions = (talk.start_over, talk.retry, talk.undo, talk.clear)
        for button, action in zip(buttons, actions, strict=True):
            button.click(action, given, **in_turn)
        changes = [who.user.change, who.name.change, who.greeting.change]
        gr.on(changes, talk.follow, given, trigger_mode="always_last", **in_turn)
        for erasure in erasures:
            erasure.success(talk.drop_erased, given, **in_turn)
    return page


def _chat_tab(labels: Labels) -> tuple[gr.Chatbot, gr.Textbox, list[gr.Button]]:
    chat = gr.Chatbot(
        label=labels.chat,
        show_label=False,
        elem_id="chat",
        height="min(55vh, 460px)",
        render_markdown=False,
        group_consecutive_messages=False,
        buttons=[],
    )
    message = gr.Textbox(
        label=labels.message, placeholder=labels.message_hint, submit_btn=True, autofocus=True
    )
    with gr.Row():
        buttons = [
            gr.Button(labels.new_conversation, variant="primary", size="md", min_width=175),
            gr.Button(labels.retry, size="md", min_width=75),
            gr.Button(labels.undo, size="md", min_width=75),
            gr.Button(labels.clear, size="md", min_width=175),
        ]
    gr.Examples(list(labels.examples), message, label=labels.try_one)
    return chat, message, buttons
