"""A reply: whole, in pieces, and in pieces that are awaited."""

import threading
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Self

from gieok.agent.memory.records import Hit
from gieok.agent.model.replier import Outcome, RankedReply, Writing
from gieok.agent.twins import twin


@dataclass(frozen=True)
class Reply:
    text: str
    memories: list[Hit]  # those that the model was shown, oldest first
    outcome: Outcome = field(default=Outcome(), compare=False, repr=False)

    @property
    def candidates(self) -> Sequence[RankedReply]:
        return self.outcome.candidates


class ReplyStream(Iterator[str]):
    """The pieces of a reply's text. The reply is stored once the last has been read."""

    def __init__(
        self,
        writing: Writing,
        memories: list[Hit],
        urgent: Callable[[], AbstractContextManager[None]],
    ) -> None:
        self.memories = memories
        self._writing, self._urgent = writing, urgent
        self._text, self._outcome = "", Outcome()
        self._running, self._is_closed = threading.Lock(), False

    @property
    def reply(self) -> Reply:
        """All that has been read so far."""
        return Reply(self._text, self.memories, self._outcome)

    def __next__(self) -> str:
        piece = ""
        # No pause spans a return, as the caller may never come back.
        with self._running, self._urgent():
            try:
                while not (piece or self._is_closed):
                    piece = next(self._writing)
            except StopIteration as end:
                self._outcome = end.value or self._outcome
                raise
        if self._is_closed:
            self.close()
            raise StopIteration
        self._text += piece
        return piece

    def close(self) -> None:
        """Drop the rest, from any thread. The message stays in memory."""
        self._is_closed = True
        if self._running.acquire(blocking=False):
            self._writing.close()
            self._running.release()


class AsyncReplyStream(AsyncIterator[str]):
    """Nothing happens until it is first awaited. Cancelling it frees the model."""

    def __init__(self, start: Callable[[], ReplyStream]) -> None:
        self._start = start
        self._stream: ReplyStream | None = None

    @property
    def reply(self) -> Reply:
        return self._stream.reply if self._stream else Reply("", [])

    @property
    def memories(self) -> list[Hit]:
        return self.reply.memories

    async def __anext__(self) -> str:
        self._stream = stream = self._stream or await twin(self._start)()
        try:
            piece = await twin(lambda: next(stream, None))()
        except BaseException:
            stream.close()
            raise
        if piece is None:
            raise StopAsyncIteration
        return piece

    async def aclose(self) -> None:
        if self._stream:
            self._stream.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()
