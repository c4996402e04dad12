"""The public face of the memory."""

import builtins
import uuid
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Self

from gieok.agent.limits import (
    MESSAGE_CHARS,
    check_count,
    check_name,
    check_text,
    check_turn,
    storable,
)
from gieok.agent.memory.background import Background
from gieok.agent.memory.digest import Digest
from gieok.agent.memory.entries import Indexer, passages_of
from gieok.agent.memory.models import (
    DEFAULT_EMBEDDER,
    shared_embedder,
    shared_judge,
    shared_summarizer,
)
from gieok.agent.memory.records import KINDS, Hit, Kind, Stage, StoredTurn
from gieok.agent.memory.search.finder import Finder
from gieok.agent.memory.search.indexes import Indexes
from gieok.agent.memory.storage import erasure
from gieok.agent.memory.storage.hits import hits_by_key, latest_keys
from gieok.agent.memory.storage.store import Store
from gieok.agent.memory.storage.turns import add_turns
from gieok.agent.twins import twin
from gieok.summarizer import InputError, Turn
from gieok.summarizer.text import clear_word_cache

_EMBEDDED_AT_ONCE = 512


class Memory:
    """Each user's turns and their summaries. Threads and processes may share a store."""

    def __init__(
        self,
        store: str | Path,
        *,
        namespace: str = "default",
        embedder: str | Path = DEFAULT_EMBEDDER,
        summarizer: str | Path | None = None,
        judge: str | Path | None = None,
        background: bool = True,
    ) -> None:
        """`store` is a file or a PostgreSQL URL. Without `background`, only `summarize` does so."""
        self._embedder = str(embedder)
        self._summarizer, self._judge = (None if m is None else str(m) for m in (summarizer, judge))
        self.store = Store(store, check_name(namespace, "the namespace"))
        self._indexer = Indexer(self._embedder)
        self._indexes = Indexes(self.store, self._indexer)
        self.finder = Finder(self.store, self._indexes, self._indexer)
        self._digest = Digest(
            self.store, self._indexes, self._indexer, self._summarizer, self._judge
        )
        self.on_erasure: Callable[[str], object] = lambda user: None  # to clear a caller's caches
        self._background = Background(lambda *job: bool(self._digest.step(*job)))
        if not background:
            self._background.stop()
        for user in self._digest.backlog.users() if background else ():
            self._background.wake(user)

    def add(
        self,
        turns: Iterable[Turn],
        *,
        user: str,
        speaker: str | None = None,
        in_conversation: bool = False,
    ) -> builtins.list[str]:
        """Store all the turns or none, and return their ids once they are durable and searchable.

        `speaker` says which speaker is the user, where that is not the `user` name itself.
        `in_conversation` marks them as messages to the agent, in the open conversation.
        """
        check_name(user, "the user")
        checked = [check_turn(turn, f"turn {number}") for number, turn in enumerate(turns, 1)]
        stored = [new_turn(turn, user, speaker, in_conversation) for turn in checked]
        self.restore(stored, user=user)
        return [str(new.turn.id) for new in stored]

    def restore(
        self,
        turns: Sequence[StoredTurn],
        *,
        user: str,
        on_progress: Callable[[int], object] = lambda done: None,
    ) -> None:
        """Like `add`, for checked turns that bring their own memories."""
        entries = []
        for start in range(0, len(turns), _EMBEDDED_AT_ONCE):
            some = turns[start : start + _EMBEDDED_AT_ONCE]
            entries += self._indexer.entries(
                [(text, s.turn) for s in some for _, text in s.memories]
            )
            on_progress(len(some))
        if turns:
            add_turns(self.store, user, turns, entries)
            self._background.wake(user)

    def search(
        self,
        query: str,
        *,
        user: str,
        k: int = 10,
        kind: Kind | None = None,
        questions: bool = True,
    ) -> builtins.list[Hit]:
        """The user's `k` best memories. `questions=False` leaves out those that only ask."""
        check_text(query, "the query", MESSAGE_CHARS)
        check_name(user, "the user")
        return self.finder.search(query, user, check_count(k, "k"), kinds_of(kind), questions)

    def list(self, *, user: str, limit: int | None = None, offset: int = 0) -> builtins.list[Hit]:
        """The user's memories, the latest first."""
        check_count(limit or 0, "the limit")
        check_count(offset, "the offset")
        with self.store.reading() as sql:
            user_id, _ = self.store.edition(sql, check_name(user, "the user"))
            return [*hits_by_key(sql, user_id, latest_keys(sql, user_id, limit, offset)).values()]

    def users(self) -> builtins.list[str]:
        return self.store.users()

    def edit(self, id: int, text: str, *, user: str) -> None:
        """Give a memory another text. The old one is erased as by `delete`."""
        self._rewrite(id, storable(check_text(text, "the text", MESSAGE_CHARS)), user)

    def delete(self, id: int, *, user: str) -> None:
        """Erase a memory, its repeats, the words that it came from and all that came from it."""
        self._rewrite(id, "", user)

    def retract(self, ids: Iterable[str], *, user: str) -> None:
        """Erase the turns with these ids, and all that came from them. Their repeats stay."""
        listed = [
            check_name(id_, "a turn's id") for id_ in ([ids] if isinstance(ids, str) else ids)
        ]
        erasure.retract(self.store, check_name(user, "the user"), listed)
        self._clear_caches(user)
        self._background.wake(user)

    def forget(self, *, user: str) -> None:
        """Erase all that is stored for the user."""
        erasure.forget(self.store, check_name(user, "the user"))
        self._clear_caches(user)

    def summarize(
        self, *, user: str, on_progress: Callable[[int], object] = lambda done: None
    ) -> None:
        """Do the background work on the user's turns now, and return when it is done."""
        check_name(user, "the user")
        with self.summaries_paused():
            while turns := self._digest.step(user, lambda: None):
                on_progress(sum(pending.stage == Stage.SUMMARIZED for pending in turns))

    def unsummarized(self, *, user: str) -> int:
        """How many of the user's turns await that work."""
        return self._digest.backlog.count(check_name(user, "the user"))

    def answers(self, question: str, hits: Sequence[Hit], *, user: str) -> builtins.list[float]:
        """For each of the user's hits, the probability that it answers the question."""
        question = self.finder.in_first_person(question, check_name(user, "the user"))
        return [*shared_judge(self._judge).answers(question, [hit.text for hit in hits]).tolist()]

    def summaries_paused(self) -> AbstractContextManager[None]:
        """Keep background summaries off the processor while more urgent work runs."""
        return self._background.paused()

    def load_models(self) -> None:
        """Fetch and load the models now, in place of at first use."""
        shared_embedder(self._embedder)
        shared_judge(self._judge)
        shared_summarizer(self._summarizer)

    def close(self) -> None:
        """Unfinished summaries are not waited for: they resume at the next open."""
        self._background.stop()
        self.store.database.close()

    aadd, asearch, alist, ausers = twin(add), twin(search), twin(list), twin(users)
    aedit, adelete, aretract, aforget = twin(edit), twin(delete), twin(retract), twin(forget)
    asummarize = twin(summarize)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _rewrite(self, id: int, text: str, user: str) -> None:
        erasure.rewrite(self.store, check_name(user, "the user"), id, text)
        self._clear_caches(user)
        self._background.wake(user)

    def _clear_caches(self, user: str) -> None:
        self._indexes.drop(user)
        clear_word_cache()
        self.on_erasure(user)


def kinds_of(kind: Kind | None) -> Sequence[Kind]:
    if kind not in (None, *KINDS):
        raise InputError(f"the kind must be 'turn', 'summary' or None, not {kind!r}")
    return KINDS if kind is None else [kind]


def new_turn(turn: Turn, user: str, speaker: str | None, in_conversation: bool) -> StoredTurn:
    names = (user, "user") if speaker is None else (check_name(speaker, "the speaker"),)
    return StoredTurn(
        replace(
            turn, id=turn.id or uuid.uuid4().hex, time=turn.time or datetime.now().astimezone()
        ),
        own=turn.speaker.casefold() in [name.casefold() for name in names],
        memories=[("turn", passage) for passage in passages_of(turn.text)],
        conversation=0 if in_conversation else None,
    )
