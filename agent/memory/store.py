"""Every query on the store, for one namespace."""

import sqlite3
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

import numpy as np

from gieok.agent.memory.database import Database
from gieok.agent.memory.records import Embedded, Exchange, Hit, Unsummarized
from gieok.summarizer.errors import InputError
from gieok.summarizer.turn import Turn

_USER = "(SELECT id FROM users WHERE namespace = ? AND name = ?)"
_VECTOR_TYPE = "<f4"


class Store:
    def __init__(self, path: Path, namespace: str) -> None:
        self._database = Database(path)
        self._namespace = namespace

    def close(self) -> None:
        self._database.close()

    def add_turns(
        self, user: str, turns: Sequence[tuple[Turn, Sequence[Embedded]]], *, in_conversation: bool
    ) -> None:
        """Store all the turns, each with its passages, or none. A known id is stored once."""
        with self._database.transaction(write=True) as sql:
            key = (self._namespace, user)
            sql.execute("INSERT OR IGNORE INTO users (namespace, name) VALUES (?, ?)", key)
            user_id, conversation = sql.execute(
                f"SELECT id, conversation FROM users WHERE id = {_USER}", key
            ).fetchone()
            for turn, passages in turns:
                known = sql.execute(
                    "SELECT speaker, text FROM turns WHERE user = ? AND id = ?", (user_id, turn.id)
                ).fetchone()
                if known and tuple(known) != (turn.speaker, turn.text):
                    raise InputError(f"the id {turn.id!r} already belongs to another message")
                if known:
                    continue
                time = (turn.time or datetime.now().astimezone()).isoformat()
                place = conversation if in_conversation else None
                seq = sql.execute(
                    "INSERT INTO turns (user, id, speaker, text, time, conversation) "
                    "VALUES (?, ?, ?, ?, ?, ?)",
                    (user_id, turn.id, turn.speaker, turn.text, time, place),
                ).lastrowid
                _add_memories(sql, seq, "turn", passages)

    def reply_to(self, user: str, turn_id: str) -> str | None:
        with self._database.transaction() as sql:
            row = sql.execute(
                f"SELECT reply FROM turns WHERE user = {_USER} AND id = ?",
                (self._namespace, user, turn_id),
            ).fetchone()
        return row["reply"] if row else None

    def set_reply(self, user: str, turn_id: str, reply: str) -> None:
        with self._database.transaction(write=True) as sql:
            sql.execute(
                f"UPDATE turns SET reply = ? WHERE user = {_USER} AND id = ? AND reply IS NULL",
                (reply, self._namespace, user, turn_id),
            )

    def conversation(self, user: str, limit: int) -> list[Exchange]:
        """The latest answered messages of the open conversation, oldest first."""
        with self._database.transaction() as sql:
            rows = sql.execute(
                "SELECT turns.id, text, reply FROM users JOIN turns "
                "ON turns.user = users.id AND turns.conversation = users.conversation "
                "WHERE namespace = ? AND name = ? AND reply IS NOT NULL ORDER BY seq DESC LIMIT ?",
                (self._namespace, user, limit),
            ).fetchall()
        return [Exchange(*row) for row in reversed(rows)]

    def new_conversation(self, user: str) -> None:
        with self._database.transaction(write=True) as sql:
            sql.execute(
                f"UPDATE users SET conversation = conversation + 1 WHERE id = {_USER}",
                (self._namespace, user),
            )

    def user_id(self, user: str) -> int | None:
        with self._database.transaction() as sql:
            found: int | None = sql.execute(f"SELECT {_USER}", (self._namespace, user)).fetchone()[
                0
            ]
        return found

    def memories_after(self, user_id: int, memory_id: int) -> list[tuple[Hit, Embedded]]:
        with self._database.transaction() as sql:
            rows = sql.execute(
                "SELECT memories.*, speaker, time, turns.id AS source FROM memories "
                "JOIN turns ON seq = turn WHERE memories.user = ? AND memories.id > ? "
                "ORDER BY memories.id",
                (user_id, memory_id),
            ).fetchall()
        return [(_hit(row), _embedded(row)) for row in rows]

    def replace_vectors(self, memories: Sequence[tuple[int, Embedded]]) -> None:
        with self._database.transaction(write=True) as sql:
            sql.executemany(
                "UPDATE memories SET embedder = ?, vector = ? WHERE id = ?",
                [(new.embedder, _blob(new), memory_id) for memory_id, new in memories],
            )

    def unsummarized(self, user: str | None, limit: int) -> list[Unsummarized]:
        """The oldest turns that await a summary, of one user or of all."""
        with self._database.transaction() as sql:
            rows = sql.execute(
                "SELECT seq, text, ("
                "  SELECT coalesce(reply, iif(speaker = this.speaker, '', text)) FROM turns"
                "  WHERE user = this.user AND conversation IS this.conversation AND seq < this.seq"
                "  ORDER BY seq DESC LIMIT 1"
                ") AS previous FROM turns AS this INDEXED BY turns_to_summarize "
                "JOIN users ON users.id = user "
                "WHERE NOT summarized AND namespace = ? AND name = coalesce(?, name) "
                "ORDER BY seq LIMIT ?",
                (self._namespace, user, limit),
            ).fetchall()
        return [Unsummarized(row["seq"], row["text"], row["previous"] or "") for row in rows]

    def add_summaries(self, summaries: Sequence[tuple[int, Sequence[Embedded]]]) -> None:
        """A turn that was meanwhile forgotten, or summarized by another process, is passed over."""
        with self._database.transaction(write=True) as sql:
            for seq, facts in summaries:
                claim = "UPDATE turns SET summarized = 1 WHERE seq = ? AND NOT summarized"
                if sql.execute(claim, (seq,)).rowcount:
                    _add_memories(sql, seq, "summary", facts)

    def forget(self, user: str) -> None:
        with self._database.transaction(write=True) as sql:
            sql.execute(f"DELETE FROM users WHERE id = {_USER}", (self._namespace, user))
        self._database.wipe_log()


def _add_memories(
    sql: sqlite3.Connection, seq: int | None, kind: str, memories: Sequence[Embedded]
) -> None:
    sql.executemany(
        "INSERT INTO memories (user, turn, kind, text, embedder, vector) "
        "SELECT user, seq, ?, ?, ?, ? FROM turns WHERE seq = ?",
        [(kind, memory.text, memory.embedder, _blob(memory), seq) for memory in memories],
    )


def _blob(memory: Embedded) -> bytes:
    return memory.vector.astype(_VECTOR_TYPE).tobytes()


def _embedded(row: sqlite3.Row) -> Embedded:
    return Embedded(row["text"], row["embedder"], np.frombuffer(row["vector"], _VECTOR_TYPE))


def _hit(row: sqlite3.Row) -> Hit:
    time = datetime.fromisoformat(row["time"])
    return Hit(row["id"], row["text"], row["speaker"], time, (row["source"],), row["kind"])
