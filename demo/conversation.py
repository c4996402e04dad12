"""The conversation on one page, kept in step with the memory."""

import uuid
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from html import escape
from typing import Any

import gradio as gr

from gieok.agent import Reply
from gieok.agent.personas.persona import addressed, persona_of
from gieok.demo.cast import Cast
from gieok.demo.errors import errors_on_page
from gieok.demo.labels import Labels
from gieok.demo.panels import render_candidates, render_memories

View = tuple[Any, ...]  # the state, the chat, the two panels and the message box


@dataclass
class Said:
    id: str
    message: str
    reply: Reply = field(default_factory=lambda: Reply("", []))
    tries: tuple[str, ...] = ()


@dataclass
class Shown:
    user: str = ""
    name: str = ""  # the persona's
    greeting: str = ""
    exchanges: list[Said] = field(default_factory=list)
    sent: list[str] = field(default_factory=list)  # ids, with those that left the page


class Conversation:
    """Each event takes the page's state, then the fields of an Identity, and gives a View."""

    def __init__(self, cast: Cast, labels: Labels) -> None:
        self._cast, self._labels = cast, labels

    def send(
        self, shown: Shown, user: str, name: str, persona: str, greeting: str, message: str
    ) -> Iterator[View]:
        with errors_on_page():
            if (shown.user, shown.name) != (user.strip(), name):
                shown = _opened(user, name, greeting)
            if not shown.sent:
                # The model must not go on with a conversation that the page does not show.
                self._cast.agent(name).new_conversation(user=shown.user)
            yield from self._answer(shown, Said(uuid.uuid4().hex, message), persona, greeting, "")

    def retry(self, shown: Shown, _: str, __: str, persona: str, greeting: str) -> Iterator[View]:
        if not shown.exchanges:
            yield self._view(shown)
            return
        last = shown.exchanges[-1]
        tries = (*last.tries[-3:], last.reply.text) if last.reply.text else last.tries
        with errors_on_page():
            again = Said(last.id, last.message, tries=tries)
            yield from self._answer(shown, again, persona, greeting, None)

    def undo(self, shown: Shown, *_: str) -> View:
        if not shown.exchanges:
            return self._view(shown)
        with errors_on_page():
            self._cast.agent(shown.name).memory.retract([shown.exchanges[-1].id], user=shown.user)
        return self._view(shown, shown.exchanges.pop().message)

    def clear(self, shown: Shown, *identity: str) -> View:
        if shown.sent:
            with errors_on_page():
                self._cast.agent(shown.name).memory.retract(shown.sent, user=shown.user)
        return self.start_over(shown, *identity)

    def start_over(self, _: Shown, *identity: str) -> View:
        user, name, _persona, greeting = identity
        return self._view(_opened(user, name, greeting))

    def follow(self, shown: Shown, *identity: str) -> View:
        """Start over if the user or the persona is another."""
        user, name, _, greeting = identity
        opened = _opened(user, name, greeting)
        is_same = (shown.user, shown.name, shown.greeting) == (opened.user, name, opened.greeting)
        return self._view(shown if is_same else opened)

    def drop_erased(self, shown: Shown, *_: str) -> View:
        if shown.exchanges:
            left = self._cast.agent(shown.name).history(user=shown.user, limit=len(shown.exchanges))
            shown.exchanges = [
                Said(said.id, said.message, Reply(said.reply, []))
                for said in left
                if said.id in shown.sent
            ]
        return self._view(shown)

    def _answer(
        self, shown: Shown, said: Said, persona: str, greeting: str, box: str | None
    ) -> Iterator[View]:
        speaker = replace(persona_of(persona), name=shown.name, greeting=greeting)
        stream = self._cast.agent(shown.name).stream(
            said.message, user=shown.user, id=said.id, persona=speaker, unlike=said.tries
        )
        shown.exchanges = [*(other for other in shown.exchanges if other.id != said.id), said]
        shown.sent.append(said.id)
        said.reply = stream.reply
        yield self._view(shown, box)
        for _ in stream:
            said.reply = stream.reply
            yield self._view(shown)
        said.reply = stream.reply
        yield self._view(shown)

    def _view(self, shown: Shown, box: str | None = None) -> View:
        lines = [("assistant", shown.greeting)]
        for said in shown.exchanges:
            lines += [("user", said.message), ("assistant", said.reply.text)]
        # Gradio renders HTML even with Markdown off.
        chat = [{"role": role, "content": escape(text)} for role, text in lines if text]
        replies = [said.reply for said in shown.exchanges]
        panels = render_memories(replies, self._labels), render_candidates(replies, self._labels)
        return shown, chat, *panels, gr.skip() if box is None else box


def _opened(user: str, name: str, greeting: str) -> Shown:
    user = user.strip()
    return Shown(user, name, addressed(greeting, user))
