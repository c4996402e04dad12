"""The demo's page and its events."""

import secrets
from collections.abc import Iterator
from dataclasses import dataclass, field
from html import escape
from typing import Any

import gradio as gr

from gieok.agent import Agent, Reply
from gieok.demo.errors import errors_on_page
from gieok.demo.memory_editor import build_editor
from gieok.demo.memory_panel import render_memories

# Gradio encrypts browser state with this. Its default is random, which would make every browser
# a new user at each restart. The state is the browser's own name and persona: no secret.
_STATE_KEY = "gieok-demo"


@dataclass
class _Shown:
    """The conversation on one page."""

    user: str | None = None
    messages: list[str] = field(default_factory=list)
    replies: list[Reply] = field(default_factory=list)

    def view(self) -> tuple[list[dict[str, str]], str]:
        chat = [
            # Gradio renders HTML even with Markdown off.
            {"role": role, "content": escape(text)}
            for message, reply in zip(self.messages, self.replies, strict=True)
            for role, text in (("user", message), ("assistant", reply.text))
            if text
        ]
        return chat, render_memories(self.replies)


def build_page(agent: Agent) -> gr.Blocks:
    own_persona = "\n".join(agent.persona)

    def restore(saved: dict[str, str]) -> tuple[str, str]:
        # An edit is kept only while the demo is started with the persona that it was made to.
        edited = saved.get("persona") if saved.get("edit_of") == own_persona else None
        return saved.get("user") or f"guest-{secrets.token_hex(4)}", edited or own_persona

    def save(user: str, persona: str) -> dict[str, str]:
        return {"user": user, "persona": persona, "edit_of": own_persona}

    def answer(message: str, user: str, persona: str, shown: _Shown) -> Iterator[tuple[Any, ...]]:
        user = user.strip()
        with errors_on_page():
            if shown.user != user:
                # The model must not go on with a conversation that the page does not show.
                agent.new_conversation(user=user)
                shown = _Shown(user)
            stream = agent.stream(message, user=user, persona=persona)
            shown.messages.append(message)
            shown.replies.append(Reply("", stream.memories))
            yield shown, *shown.view(), ""
            for piece in stream:
                shown.replies[-1] = Reply(shown.replies[-1].text + piece, stream.memories)
                yield shown, *shown.view(), gr.skip()

    def start_over() -> tuple[Any, ...]:
        return _Shown(), *_Shown().view()

    def without_erased(shown: _Shown) -> tuple[Any, ...]:
        """Show what is left of the conversation."""
        if shown.user is not None:
            left = agent.history(user=shown.user, limit=len(shown.messages))
            replies = [Reply(said.reply, []) for said in left]
            shown = _Shown(shown.user, [said.message for said in left], replies)
        return shown, shown.view()[0], render_memories([])

    page = gr.Blocks(title="gieok", analytics_enabled=False)
    with page:
        saved = gr.BrowserState({}, storage_key="gieok", secret=_STATE_KEY)
        shown = gr.State(_Shown())
        gr.Markdown("# gieok 기억\nTell it about yourself, start a new conversation, and ask.")
        with gr.Row():
            with gr.Column(scale=3):
                with gr.Tab("Chat"):
                    chat = gr.Chatbot(
                        label="Chat", elem_id="chat", height=460, render_markdown=False, buttons=[]
                    )
                    message = gr.Textbox(
                        label="Message",
                        placeholder="Say something",
                        submit_btn=True,
                        autofocus=True,
                    )
                    new = gr.Button("New conversation")
                memory_tab = gr.Tab("Memory")
            with gr.Column(scale=2):
                user = gr.Textbox(label="User", info="Each user has a memory of their own.")
                persona = gr.Textbox(
                    label="Persona", info="It applies from the next reply.", lines=4
                )
                gr.Markdown("### Memories used")
                memories = gr.HTML(render_memories([]), elem_id="memories", max_height=300)

        conversation = [shown, chat, memories]
        with memory_tab:
            for erasure in build_editor(agent.memory, user, memory_tab):
                erasure.success(without_erased, shown, conversation, concurrency_id="chat")
        page.load(restore, saved, [user, persona])
        gr.on(
            [user.change, persona.change], save, [user, persona], saved, trigger_mode="always_last"
        )
        message.submit(
            answer,
            [message, user, persona, shown],
            [*conversation, message],
            show_progress="hidden",
            trigger_mode="always_last",  # the default ignores a message sent during a reply
            concurrency_id="chat",
        )
        # It waits for the reply: cancelling that can leave the page deaf to the next message.
        gr.on([new.click, chat.clear], start_over, None, conversation, concurrency_id="chat")
    return page
