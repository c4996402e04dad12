"""The turns that await background work, and its results.

A result is written only if nothing was deleted since its turn was read, and only by the first of
several processes to finish it.
"""

from collections.abc import Sequence

from gieok.agent.memory.records import Edition, Entry, Kind, Pending, Stage
from gieok.agent.memory.storage.schema import Sql
from gieok.agent.memory.storage.store import TURN_COLUMNS, Store, turn_of
from gieok.agent.memory.storage.turns import add_memories

_PENDING = f"stage < {Stage.COMPARED:d}"  # as the partial index has it


class Backlog:
    def __init__(self, store: Store) -> None:
        self._store = store

    def users(self) -> list[str]:
        with self._store.reading() as sql:
            rows = sql.execute(
                "SELECT name FROM users WHERE namespace = ? "
                f"AND id IN (SELECT user_id FROM turns WHERE {_PENDING})",
                (self._store.namespace,),
            )
            return [name for [name] in rows]

    def count(self, user: str) -> int:
        with self._store.reading() as sql:
            query = f"SELECT count(*) FROM turns WHERE user_id = ? AND {_PENDING}"
            return int(sql.execute(query, self._store.edition(sql, user)[:1]).fetchone()[0])

    def oldest(self, user: str, limit: int) -> tuple[list[Pending], Edition]:
        """Turns of one stage. Those that are half done come first."""
        with self._store.reading() as sql:
            edition = self._store.edition(sql, user)
            for stage in (Stage.SUMMARIZED, Stage.NEW):
                rows = sql.execute(
                    f"SELECT seq, conversation, {TURN_COLUMNS} FROM turns "
                    f"WHERE user_id = ? AND {_PENDING} AND stage = ? ORDER BY seq LIMIT ?",
                    (edition.user_id, int(stage), limit),
                ).fetchall()
                if rows:
                    break
            return [
                Pending(seq, turn_of(*turn), _previous(sql, edition, place, seq, turn[0]), stage)
                for seq, place, *turn in rows
            ], edition

    def add_summaries(
        self, user: str, read_from: Edition, summaries: Sequence[tuple[int, Sequence[Entry]]]
    ) -> None:
        kind: Kind = "summary"
        with self._store.writing(user) as (sql, edition):
            for seq, entries in summaries if edition == read_from else ():
                if _advance(sql, seq, Stage.SUMMARIZED):
                    # A turn that was edited keeps the summaries of its other passages.
                    query = "SELECT key FROM memories WHERE turn = ? AND kind = ?"
                    kept = {key for [key] in sql.execute(query, (seq, kind))}
                    new = [(kind, entry) for entry in entries if entry.key not in kept]
                    add_memories(sql, edition.user_id, seq, new)

    def add_changes(
        self, user: str, read_from: Edition, seq: int, changes: Sequence[tuple[int, int]]
    ) -> None:
        """Each change is the id of a memory, and that of the later one that replaces it."""
        with self._store.writing(user) as (sql, edition):
            if edition == read_from and _advance(sql, seq, Stage.COMPARED):
                for earlier, later in changes:
                    _mark_replaced(sql, edition.user_id, earlier, later)


def _mark_replaced(sql: Sql, user_id: int, earlier: int, later: int) -> None:
    """With its repeats, and with each of their turns that has no other fact."""
    for [seq] in sql.execute(
        "UPDATE memories SET replaced_by = ? WHERE user_id = ? "
        "AND key = (SELECT key FROM memories WHERE id = ?) RETURNING turn",
        (later, user_id, earlier),
    ).fetchall():
        query = "SELECT kind FROM memories WHERE turn = ? AND replaced_by IS NULL"
        if [kind for [kind] in sql.execute(query, (seq,))] == ["turn"]:
            query = "UPDATE memories SET replaced_by = ? WHERE turn = ? AND replaced_by IS NULL"
            sql.execute(query, (later, seq))


def _advance(sql: Sql, seq: int, stage: Stage) -> bool:
    query = "UPDATE turns SET stage = ? WHERE seq = ? AND stage = ?"
    return bool(sql.execute(query, (int(stage), seq, stage - 1)).rowcount)


def _previous(sql: Sql, edition: Edition, conversation: int | None, seq: int, speaker: str) -> str:
    same = "IS NULL" if conversation is None else f"= {conversation:d}"
    row = sql.execute(
        "SELECT reply, speaker, text FROM turns "
        f"WHERE user_id = ? AND conversation {same} AND seq < ? ORDER BY seq DESC LIMIT 1",
        (edition.user_id, seq),
    ).fetchone()
    return str(row[0] or (row[2] if row[1] != speaker else "")) if row else ""
