"""The agent: a persona, a chat model and a memory."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Self, TypedDict, Unpack

from gieok.agent.conversation import History, View, given_view, stored_view
from gieok.agent.limits import MESSAGE_CHARS, check_count, check_message, check_name
from gieok.agent.memory.memory import Memory, kinds_of
from gieok.agent.memory.records import Exchange, Hit, Kind
from gieok.agent.memory.storage.conversations import Conversations
from gieok.agent.model.decoding import Decoding
from gieok.agent.model.language import notice_for
from gieok.agent.model.prompt import Context
from gieok.agent.model.replier import Outcome, Replier, Writing, load_model
from gieok.agent.personas.persona import Persona, PersonaSource, addressed, persona_of
from gieok.agent.personas.relevance import relevant_sentences
from gieok.agent.query import query_of
from gieok.agent.recall import as_recalled, choose, exchanges_to_show, related
from gieok.agent.replies import AsyncReplyStream, Reply, ReplyStream
from gieok.agent.twins import twin
from gieok.summarizer import Turn


class ReplyOptions(TypedDict, total=False):
    id: str | None  # a retry with the same one is stored once, and gets the same answer
    persona: PersonaSource | None  # these two replace the agent's own, for this reply
    decoding: Decoding | None
    history: History | None  # (message, reply) pairs in place of the stored conversation
    preceding: str  # what the user said just before, unanswered: the model reads both as one
    unlike: Sequence[str]  # earlier answers to this message, where another is wanted


class Agent:
    def __init__(
        self,
        persona: PersonaSource,
        store: str | Path,
        *,
        model: str | Path | Replier | None = None,
        endpoint: str | None = None,
        namespace: str = "default",
        summarizer: str | Path | None = None,
        judge: str | Path | None = None,
        decoding: Decoding | None = None,
        recall: Kind | None = None,
        full_precision: bool = False,
    ) -> None:
        """`model` is a hub name, a folder, a model of the `endpoint`, or another agent's `.model`.

        `recall` keeps the prompt to one kind of memory.
        """
        kinds_of(recall)
        self.recall = recall
        self.persona = persona_of(persona)
        self.memory = Memory(store, namespace=namespace, summarizer=summarizer, judge=judge)
        self._conversations = Conversations(self.memory.store)
        try:
            with self.memory.summaries_paused():
                if not isinstance(model, Replier):
                    model = load_model(model, endpoint=endpoint, full_precision=full_precision)
                self.memory.load_models()
        except BaseException:
            self.memory.close()
            raise
        self.model, self.decoding = model, decoding or model.decoding
        self.memory.on_erasure = self._forget_prefix

    def reply(self, message: str, *, user: str | None, **options: Unpack[ReplyOptions]) -> Reply:
        """Answer, and remember the message. With no `user`, nobody's memory is read or written."""
        with self.memory.summaries_paused():
            stream = self.stream(message, user=user, **options)
            for _ in stream:
                pass
            return stream.reply

    def stream(
        self, message: str, *, user: str | None, **options: Unpack[ReplyOptions]
    ) -> ReplyStream:
        """Like `reply`, in pieces. The message is stored before this returns."""
        return self._stream(check_message(message), user, **options)

    async def areply(
        self, message: str, *, user: str | None, **options: Unpack[ReplyOptions]
    ) -> Reply:
        async with self.astream(message, user=user, **options) as stream:
            async for _ in stream:
                pass
        return stream.reply

    def astream(
        self, message: str, *, user: str | None, **options: Unpack[ReplyOptions]
    ) -> AsyncReplyStream:
        return AsyncReplyStream(partial(self.stream, message, user=user, **options))

    def greeting(self, *, user: str) -> str:
        """How the persona opens a conversation. It is empty for one that is not from a card."""
        return addressed(self.persona.greeting, check_name(user, "the user"))

    def history(self, *, user: str, limit: int = 100) -> list[Exchange]:
        """The latest exchanges of the open conversation, oldest first."""
        check_name(user, "the user")
        return self._conversations.latest(user, partial(min, check_count(limit, "the limit")))[0]

    def new_conversation(self, *, user: str) -> None:
        """Close the user's conversation at once. What was said in it stays in memory."""
        self._conversations.open_new(check_name(user, "the user"))
        self._forget_prefix(user)

    def end_session(self, *, user: str) -> None:
        """Close the user's conversation, and return once it is all summarized."""
        self.new_conversation(user=user)
        self.memory.summarize(user=user)

    def close(self) -> None:
        self.memory.close()

    ahistory, anew_conversation = twin(history), twin(new_conversation)
    aend_session, aclose = twin(end_session), twin(close)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    def _stream(
        self,
        message: str,
        user: str | None,
        id: str | None = None,
        persona: PersonaSource | None = None,
        decoding: Decoding | None = None,
        history: History | None = None,
        preceding: str = "",
        unlike: Sequence[str] = (),
    ) -> ReplyStream:
        for name, what in ((user, "the user"), (id, "the message id")):
            if name is not None:
                check_name(name, what)
        speaker = self.persona if persona is None else persona_of(persona)
        fewest, paused = self.model.prompts.fewest_in_view, self.memory.summaries_paused
        with paused():
            if user is None or history is not None:
                view = given_view(self._conversations, user, history or (), fewest)
            else:
                view = stored_view(self._conversations, user, id, fewest)
            said = f"{preceding[-MESSAGE_CHARS:]}\n{message}" if preceding else message
            speaks = self.model.speaks(message)
            found = self._context(speaker, said, view, user, id) if speaks else None
            if user is not None:
                turn = Turn(speaker=user, text=message, id=id)
                [id] = self.memory.add([turn], user=user, in_conversation=True)
        if found is None:
            return ReplyStream(_written(notice_for(message)), [], paused)
        context, memories = found
        context, decoding = replace(context, unlike=tuple(unlike)), decoding or self.decoding
        if user is None or id is None:
            return ReplyStream(self.model.stream(context, decoding), memories, paused)
        anew = history is not None or bool(unlike)
        return ReplyStream(self._answer(context, decoding, user, id, view, anew), memories, paused)

    def _context(
        self, persona: Persona, message: str, view: View, user: str | None, id: str | None
    ) -> tuple[Context, list[Hit]]:
        prompts = self.model.prompts
        exchanges = [said for said in view.exchanges if self.model.speaks(said.message)]
        history = tuple(text for said in exchanges for text in (said.message, said.reply))
        in_view = [said.id for said in exchanges[::-1][: prompts.visible_history(history) // 2]]
        greeting = addressed(persona.greeting, user)
        query = query_of(message, history[-1] if history else greeting)
        hits = choose(
            [] if user is None else related(self.memory, query, user, id, self.recall),
            query,
            in_view,
            fit=lambda chosen: prompts.memories_fit(as_recalled(chosen, message)),
        )
        shown = history[len(history) - 2 * exchanges_to_show(hits, query, in_view) :]
        if greeting and view.is_whole and shown == history:
            shown = (greeting, *shown)
        # Of two facts that clash, the model was taught to believe the later.
        hits.sort(key=lambda hit: (hit.time.timestamp(), hit.id))
        sentences = relevant_sentences(persona, message, prompts.persona_fits)
        own = tuple(addressed(sentence, user) for sentence in sentences)
        return Context(own, message, shown, tuple(as_recalled(hits, message))), hits

    def _answer(
        self, context: Context, decoding: Decoding, user: str, id: str, view: View, anew: bool
    ) -> Writing:
        if not anew and (stored := self._conversations.reply_to(user, id)) is not None:
            return (yield from _written(stored))
        writing, text = self.model.stream(context, decoding, self._key(user)), ""
        is_kept = False
        try:
            while True:
                text += (piece := next(writing))
                yield piece
        except StopIteration as end:
            is_kept = self._conversations.set_reply(user, id, text, view.edition, anew=anew)
            outcome: Outcome = end.value
            return outcome
        finally:
            writing.close()
            if not is_kept:
                self._forget_prefix(user)

    def _key(self, user: str) -> tuple[str, str]:
        return self.memory.store.namespace, user

    def _forget_prefix(self, user: str) -> None:
        self.model.forget(self._key(user))


def _written(text: str) -> Writing:
    yield text
    return Outcome()
