"""The public face of the memory."""

import threading
import uuid
from collections import OrderedDict
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import Self

from gieok.agent.limits import MESSAGE_CHARS, check_name, check_text
from gieok.agent.memory.background import Background
from gieok.agent.memory.index import UserIndex
from gieok.agent.memory.models import DEFAULT_EMBEDDER, shared_embedder, shared_summarizer
from gieok.agent.memory.records import Embedded, Hit
from gieok.agent.memory.store import Store
from gieok.summarizer import InputError, Turn
from gieok.summarizer.text import passages, sentences, words

_PASSAGE_CHARS = 400  # about what one memory may take of a prompt
_SUMMARY_BATCH = 8
_INDEXES_KEPT = 64


class Memory:
    """Each user's turns and their summaries. Threads and processes may share a store."""

    def __init__(
        self,
        store: str | Path,
        *,
        namespace: str = "default",
        embedder: str | Path = DEFAULT_EMBEDDER,
        summarizer: str | Path | None = None,
    ) -> None:
        self._embedder = str(embedder)
        self._summarizer = None if summarizer is None else str(summarizer)
        self.store = Store(Path(store).expanduser(), check_name(namespace, "the namespace"))
        self._indexes: OrderedDict[int, UserIndex] = OrderedDict()
        self._index_lock = threading.Lock()
        self._background = Background(lambda checkpoint: self._summarize(None, checkpoint))
        if self.store.unsummarized(None, 1):
            self._background.wake()

    def add(self, turns: Iterable[Turn], *, user: str, in_conversation: bool = False) -> list[str]:
        """Store all the turns or none, and return their ids once they are durable and searchable.

        `in_conversation` marks them as messages to the agent, in the open conversation.
        """
        check_name(user, "the user")
        checked = [_checked(turn, number) for number, turn in enumerate(turns, 1)]
        if not checked:
            return []
        embedded = self._embed_groups(
            [passages(sentences(t.text), _PASSAGE_CHARS) for t in checked]
        )
        rows = list(zip(checked, embedded, strict=True))
        self.store.add_turns(user, rows, in_conversation=in_conversation)
        self._background.wake()
        return [str(turn.id) for turn in checked]

    def search(self, query: str, *, user: str, k: int = 10, questions: bool = True) -> list[Hit]:
        """The user's `k` best memories. `questions=False` leaves out those that only ask."""
        check_text(query, "the query", MESSAGE_CHARS)
        if not isinstance(k, int) or k < 0:
            raise InputError(f"k must be a whole number, at least 0, not {k!r}")
        user_id = self.store.user_id(check_name(user, "the user"))
        if user_id is None:
            return []
        [embedded] = self._embed([query])
        with self._index_lock:
            index = self._current_index(user_id, len(embedded.vector))
            return (
                list(islice(index.ranked(embedded, questions=questions), k))
                if index.last_id
                else []
            )

    def summarize(self, *, user: str) -> None:
        """Write the summaries that the user's turns still lack, and return when that is done."""
        with self.summaries_paused():
            self._summarize(check_name(user, "the user"), lambda: None)

    def forget(self, *, user: str) -> None:
        """Erase all that is stored for the user, from the store's files too."""
        with self._index_lock:
            self._indexes.pop(self.store.user_id(check_name(user, "the user")) or 0, None)
            self.store.forget(user)

    def summaries_paused(self) -> AbstractContextManager[None]:
        """Keep background summaries off the processor while more urgent work runs."""
        return self._background.paused()

    def load_models(self) -> None:
        """Fetch and load the embedder and the summarizer now, in place of at first use."""
        shared_embedder(self._embedder)
        shared_summarizer(self._summarizer)

    def close(self) -> None:
        """Unfinished summaries are not waited for: they resume at the next open."""
        self._background.stop()
        self.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _current_index(self, user_id: int, width: int) -> UserIndex:
        """Catch up with the store, which other processes may have added to."""
        index = self._indexes.pop(user_id, None) or UserIndex(width)
        added = self.store.memories_after(user_id, index.last_id)
        stale = [hit for hit, embedded in added if embedded.embedder != self._embedder]
        if stale:
            fresh = self._embed([hit.text for hit in stale])
            renewed = {hit.id: embedded for hit, embedded in zip(stale, fresh, strict=True)}
            self.store.replace_vectors(list(renewed.items()))
            added = [(hit, renewed.get(hit.id, embedded)) for hit, embedded in added]
        index.extend(added)
        self._indexes[user_id] = index
        if len(self._indexes) > _INDEXES_KEPT:
            self._indexes.popitem(last=False)
        return index

    def _summarize(self, user: str | None, checkpoint: Callable[[], None]) -> None:
        while turns := self.store.unsummarized(user, _SUMMARY_BATCH):
            summarizer = shared_summarizer(self._summarizer)
            checkpoint()
            found = summarizer.facts([(turn.text, turn.previous) for turn in turns], checkpoint)
            # A summary that is its whole turn again would only crowd the search.
            novel = [
                [fact for fact in facts if words(fact) != words(turn.text)]
                for turn, facts in zip(turns, found, strict=True)
            ]
            embedded = self._embed_groups(novel)
            self.store.add_summaries([(t.seq, e) for t, e in zip(turns, embedded, strict=True)])

    def _embed(self, texts: Sequence[str]) -> list[Embedded]:
        return shared_embedder(self._embedder).embed(texts)

    def _embed_groups(self, groups: Sequence[Sequence[str]]) -> list[list[Embedded]]:
        embedded = iter(self._embed([text for group in groups for text in group]))
        return [list(islice(embedded, len(group))) for group in groups]


def _checked(turn: Turn, number: int) -> Turn:
    if not isinstance(turn, Turn):
        raise InputError(f"turn {number} must be a Turn, not {type(turn).__name__}")
    check_text(turn.text, f"the text of turn {number}", MESSAGE_CHARS)
    check_name(turn.speaker, f"the speaker of turn {number}")
    if not isinstance(turn.time, datetime | None):
        raise InputError(f"the time of turn {number} must be a datetime")
    if turn.id is None:
        return replace(turn, id=uuid.uuid4().hex)
    check_name(turn.id, f"the id of turn {number}")
    return turn
