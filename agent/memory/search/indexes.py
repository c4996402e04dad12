"""Keep the indexes of the latest users in step with the store, within a bound on RAM."""

import threading
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from gieok.agent.memory.entries import VECTOR_TYPE, Indexer
from gieok.agent.memory.records import Edition, Entry, Indexed
from gieok.agent.memory.search.index import UserIndex
from gieok.agent.memory.storage.store import TURN_COLUMNS, Store, rows_in, turn_of

ROWS_KEPT = 250_000  # of about 1.2 kB each
_ROWS_FOR_AN_INDEX = 100  # what an empty one takes
_ROWS_AT_ONCE = 10_000
_COLUMNS = "memories.id, " + ", ".join(Indexed._fields[1:])


@dataclass
class _Held:
    index: UserIndex | None = None
    edition: Edition | None = None
    last_id: int = 0
    size: int = 0
    lock: threading.Lock = field(default_factory=threading.Lock)


class Indexes:
    def __init__(self, store: Store, indexer: Indexer) -> None:
        self._store, self._indexer = store, indexer
        self._held: OrderedDict[str, _Held] = OrderedDict()
        self._size = 0
        self._lock = threading.Lock()

    @contextmanager
    def current(self, user: str) -> Iterator[tuple[UserIndex, Edition] | None]:
        """The user's index, with all that any process has written. None where it is empty."""
        with self._lock:
            held = self._held.setdefault(user, _Held())
            self._held.move_to_end(user)
        with held.lock:
            try:
                self._catch_up(held, user)
            except BaseException:
                held.index = held.edition = None  # it may be half extended
                raise
            finally:
                self._account(held, user)
            yield (held.index, held.edition) if held.index and held.edition else None

    def drop(self, user: str) -> None:
        with self._lock:
            self._size -= self._held.pop(user, _Held()).size

    def _account(self, held: _Held, user: str) -> None:
        with self._lock:
            if self._held.get(user) is held:
                size = len(held.index or ()) + _ROWS_FOR_AN_INDEX
                self._size, held.size = self._size + size - held.size, size
            while self._size > ROWS_KEPT and len(self._held) > 1:
                self._size -= self._held.popitem(last=False)[1].size

    def _catch_up(self, held: _Held, user: str) -> None:
        while True:
            with self._store.reading() as sql:
                edition = self._store.edition(sql, user)
                if edition != held.edition:
                    held.index, held.edition, held.last_id = None, edition, 0
                rows = sql.execute(
                    f"SELECT {_COLUMNS} FROM memories JOIN turns ON seq = turn "
                    "WHERE memories.user_id = ? AND memories.id > ? ORDER BY memories.id LIMIT ?",
                    (edition.user_id, held.last_id, _ROWS_AT_ONCE),
                ).fetchall()
            if rows:
                held.index = held.index or UserIndex(self._width)
                held.index.extend(self._sound(user, edition, list(map(Indexed._make, rows))))
                held.last_id = rows[-1][0]
            if len(rows) < _ROWS_AT_ONCE:
                return

    @cached_property
    def _width(self) -> int:
        return len(self._indexer.vector("width"))

    def _sound(self, user: str, edition: Edition, memories: list[Indexed]) -> list[Indexed]:
        """Derive anew the entries that are missing, damaged or another embedder's."""
        label, blank = self._indexer.label, np.zeros(self._width, VECTOR_TYPE).tobytes()
        blobs = [
            m.vector
            if m.embedder == label and isinstance(m.vector, bytes) and len(m.vector) == len(blank)
            else blank
            for m in memories
        ]
        vectors = np.frombuffer(b"".join(blobs), VECTOR_TYPE).reshape(len(blobs), -1).astype("f")
        with np.errstate(all="ignore"):
            is_unit = abs(np.einsum("ij,ij->i", vectors, vectors) - 1) < 0.01
        if is_unit.all():
            return memories
        renewed = self._renew(user, edition, [memories[row].id for row in np.flatnonzero(~is_unit)])
        return [
            memory if is_sound else Indexed(*memory[:6], *renewed[memory.id][1:])
            for memory, is_sound in zip(memories, is_unit, strict=True)
            if is_sound or memory.id in renewed
        ]

    def _renew(self, user: str, edition: Edition, ids: Sequence[int]) -> dict[int, Entry]:
        with self._store.reading() as sql:
            query = (
                f"SELECT memories.id, memories.text, {TURN_COLUMNS} FROM memories "
                "JOIN turns ON seq = turn WHERE memories.user_id = ? AND memories.id IN ({})"
            )
            rows = list(rows_in(sql, query, edition.user_id, ids))
        entries = self._indexer.entries([(text, turn_of(*turn)) for _, text, *turn in rows])
        renewed = {row[0]: entry for row, entry in zip(rows, entries, strict=True)}
        columns = ", ".join(f"{name} = ?" for name in Entry._fields[1:])
        with self._store.writing(user) as (sql, _):
            sql.executemany(
                f"UPDATE memories SET {columns} WHERE text = ? AND id = ?",
                [(*entry[1:], entry.text, id_) for id_, entry in renewed.items()],
            )
        return renewed
