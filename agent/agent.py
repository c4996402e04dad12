"""The agent: a persona, a chat model and a memory."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Self

from gieok.agent.limits import check_count, check_message, check_name
from gieok.agent.memory.memory import Memory, kinds_of
from gieok.agent.memory.records import Edition, Exchange, Hit, Kind
from gieok.agent.memory.storage.conversations import Conversations
from gieok.agent.model.decoding import Decoding
from gieok.agent.model.prompt import Context
from gieok.agent.persona import persona_sentences
from gieok.agent.prefixes import Prefixes, exchanges_in_view
from gieok.agent.query import query_of
from gieok.agent.recall import as_recalled, choose, exchanges_to_show, related
from gieok.summarizer import Turn

if TYPE_CHECKING:
    from gieok.agent.model.chat_model import ChatModel


@dataclass(frozen=True)
class Reply:
    text: str
    memories: list[Hit]  # those that the model was shown, oldest first


class ReplyStream(Iterator[str]):
    """The pieces of a reply's text. The reply is stored once the last has been read."""

    def __init__(self, pieces: Iterator[str], memories: list[Hit]) -> None:
        self._pieces = pieces
        self.memories = memories

    def __next__(self) -> str:
        return next(self._pieces)


class Agent:
    def __init__(
        self,
        persona: str | Iterable[str],
        store: str | Path,
        *,
        model: "str | Path | ChatModel | None" = None,
        namespace: str = "default",
        summarizer: str | Path | None = None,
        judge: str | Path | None = None,
        decoding: Decoding | None = None,
        recall: Kind | None = None,
        full_precision: bool = False,
    ) -> None:
        """`model` is a hub name, a folder, or another agent's `.model`, which they then share.

        `recall` keeps the prompt to one kind of memory.
        """
        kinds_of(recall)
        self.recall = recall
        self.persona = persona_sentences(persona)
        self.decoding = decoding or Decoding()
        self.memory = Memory(store, namespace=namespace, summarizer=summarizer, judge=judge)
        self._prefixes = Prefixes()
        self.memory.on_erasure = self._prefixes.take
        self._conversations = Conversations(self.memory.store)
        try:
            with self.memory.summaries_paused():
                # It is slow to import, so it waits until the arguments prove good.
                from gieok.agent.model.chat_model import ChatModel

                self.model = (
                    model
                    if isinstance(model, ChatModel)
                    else ChatModel(model, full_precision=full_precision)
                )
                self.memory.load_models()
        except BaseException:
            self.memory.close()
            raise

    def reply(
        self,
        message: str,
        *,
        user: str,
        id: str | None = None,
        persona: str | Iterable[str] | None = None,
    ) -> Reply:
        """Answer, and remember the message. A retry with the same `id` gets the same answer.

        `persona` replaces the agent's own for this reply.
        """
        with self.memory.summaries_paused():
            stream = self.stream(message, user=user, id=id, persona=persona)
            return Reply("".join(stream), stream.memories)

    def stream(
        self,
        message: str,
        *,
        user: str,
        id: str | None = None,
        persona: str | Iterable[str] | None = None,
    ) -> ReplyStream:
        """Like `reply`, in pieces. The message is stored before this returns."""
        check_message(message)
        check_name(user, "the user")
        if id is not None:
            check_name(id, "the message id")
        sentences = self.persona if persona is None else persona_sentences(persona)
        with self.memory.summaries_paused():
            exchanges, edition = self._conversations.latest(user, exchanges_in_view)
            context, memories = self._context(sentences, message, exchanges, user, id)
            turn = Turn(speaker=user, text=message, id=id)
            [turn_id] = self.memory.add([turn], user=user, in_conversation=True)
        return ReplyStream(self._answer(context, user, turn_id, edition), memories)

    def history(self, *, user: str, limit: int = 100) -> list[Exchange]:
        """The latest exchanges of the open conversation, oldest first."""
        check_name(user, "the user")
        return self._conversations.latest(user, partial(min, check_count(limit, "the limit")))[0]

    def new_conversation(self, *, user: str) -> None:
        """Close the user's conversation at once. What was said in it stays in memory."""
        self._conversations.open_new(check_name(user, "the user"))
        self._prefixes.take(user)

    def end_session(self, *, user: str) -> None:
        """Close the user's conversation, and return once it is all summarized."""
        self.new_conversation(user=user)
        self.memory.summarize(user=user)

    def close(self) -> None:
        self.memory.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _context(
        self,
        persona: tuple[str, ...],
        message: str,
        exchanges: list[Exchange],
        user: str,
        id: str | None,
    ) -> tuple[Context, list[Hit]]:
        prompts = self.model.prompts
        history = tuple(text for said in exchanges for text in (said.message, said.reply))
        in_view = [said.id for said in exchanges[::-1][: prompts.visible_history(history) // 2]]
        query = query_of(message, history[-1] if history else "")
        hits = choose(
            related(self.memory, query, user, id, self.recall),
            query,
            in_view,
            fit=lambda chosen: prompts.memories_fit(as_recalled(chosen, message)),
        )
        history = history[len(history) - 2 * exchanges_to_show(hits, query, in_view) :]
        # Of two facts that clash, the model was taught to believe the later.
        hits.sort(key=lambda hit: (hit.time.timestamp(), hit.id))
        return Context(persona, message, history, tuple(as_recalled(hits, message))), hits

    def _answer(self, context: Context, user: str, turn_id: str, edition: Edition) -> Iterator[str]:
        if (stored := self._conversations.reply_to(user, turn_id)) is not None:
            yield stored
            return
        with self.memory.summaries_paused():
            reader = self.model.reader(context, self._prefixes.take(user))
        pieces, text = self.model.stream(context, self.decoding, reader), ""
        while True:
            # No pause spans a yield, as the caller may never come back.
            with self.memory.summaries_paused():
                piece = next(pieces, None)
            if piece is None:
                break
            text += piece
            yield piece
        if self._conversations.set_reply(user, turn_id, text, edition):
            following = replace(
                context, history=(*context.history, context.message, text), message="", memories=()
            )
            self._prefixes.put(user, self.model.reader(following, reader))
