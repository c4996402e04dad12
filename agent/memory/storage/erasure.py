"""Delete or rewrite a memory, with all that was derived from it."""

from collections.abc import Sequence
from typing import NamedTuple

from gieok.agent.memory.entries import described, passages_of
from gieok.agent.memory.records import Entry, Kind, Stage
from gieok.agent.memory.storage.schema import Sql
from gieok.agent.memory.storage.store import TURN_COLUMNS, Store, raise_edition, rows_in, turn_of
from gieok.agent.memory.storage.turns import add_memories
from gieok.summarizer.errors import NotFoundError
from gieok.summarizer.facts.faithfulness import claims
from gieok.summarizer.text import sentences, terms

_LARGEST_ID = 2**63 - 1


class _Row(NamedTuple):
    id: int
    turn: int
    kind: Kind
    text: str


def forget(store: Store, user: str) -> None:
    with store.writing(user) as (sql, (user_id, _)):
        sql.execute("DELETE FROM users WHERE id = ?", (user_id,))
    store.database.wipe()


def retract(store: Store, user: str, turn_ids: Sequence[str]) -> None:
    """Delete these turns as if they had never been said. Their repeats stay."""
    with store.writing(user) as (sql, (user_id, _)):
        query = "SELECT seq, text FROM turns WHERE user_id = ? AND id IN ({})"
        if not (turns := list(rows_in(sql, query, user_id, turn_ids))):
            return
        for seq, _ in turns:
            for memory in _rows(sql, "turn = ?", seq):
                _delete(sql, memory.id)
            sql.execute("DELETE FROM turns WHERE seq = ?", (seq,))
        _remove_echoes(sql, user_id, min(turns)[0], claims(" ".join(text for _, text in turns)))
        raise_edition(sql, user_id)
    store.database.wipe()


def rewrite(store: Store, user: str, memory_id: int, text: str) -> None:
    """Put `text` in the memory's place, and delete its repeats. An empty text deletes it too."""
    with store.writing(user) as (sql, (user_id, _)):
        query = "SELECT key FROM memories WHERE user_id = ? AND id = ?"
        is_id = isinstance(memory_id, int) and 0 < memory_id <= _LARGEST_ID
        if not (found := is_id and sql.execute(query, (user_id, int(memory_id))).fetchone()):
            raise NotFoundError(f"the user {user!r} has no memory with the id {memory_id!r}")
        repeats = _rows(sql, "user_id = ? AND key = ?", user_id, found[0])
        # Where a turn is its own summary, one rewrite covers both.
        by_turn = {row.turn: row for row in reversed(repeats)}
        by_turn |= {row.turn: row for row in repeats if row.id == memory_id}
        removed = [
            _rewrite_turn(sql, user_id, row, text if row.id == memory_id else "")
            for row in by_turn.values()
        ]
        _remove_echoes(sql, user_id, min(by_turn), claims(" ".join(removed)))
        raise_edition(sql, user_id)
    store.database.wipe()


def _rewrite_turn(sql: Sql, user_id: int, memory: _Row, text: str) -> str:
    """Take the memory out of its turn. Returns the words that went."""
    rows = _rows(sql, "turn = ?", memory.turn)
    passages = {row.id: row.text for row in rows if row.kind == "turn"}
    summaries = [row for row in rows if row.kind == "summary"]
    stated = claims(memory.text) or set(terms(memory.text))
    changed = {memory.id: text}
    if memory.kind == "turn":
        removed = [memory.text]
        is_whole = len(passages) == 1
        changed |= {
            row.id: "" for row in summaries if is_whole or not stated.isdisjoint(terms(row.text))
        }
    else:
        # The sentences that it sums up would keep the fact alive. Their other facts stay.
        removed, unplaced = [memory.text], text
        for id_, passage in passages.items():
            parts = sentences(passage)
            stating = [part for part in parts if not stated.isdisjoint(terms(part))]
            if stating:
                kept = [part for part in parts if part not in stating]
                kept.insert(parts.index(stating[0]), unplaced)
                changed[id_], unplaced = " ".join(kept).strip(), ""
                removed += stating
        others = [row for row in summaries if row.id != memory.id]
        changed |= {row.id: "" for row in others if stated and stated <= set(terms(row.text))}

    query = f"SELECT {TURN_COLUMNS} FROM turns WHERE seq = ?"
    turn = turn_of(*sql.execute(query, (memory.turn,)).fetchone())
    for id_, new in changed.items():
        entries = [described(passage, turn) for passage in passages_of(new)]
        if entries:
            _replace(sql, id_, entries[0])
            kind: Kind = "turn" if id_ in passages else "summary"
            add_memories(sql, user_id, memory.turn, [(kind, entry) for entry in entries[1:]])
        else:
            _delete(sql, id_)
    # The row stays, so that a retry or a second import knows the turn and cannot bring it back.
    remaining = " ".join(filter(None, (changed.get(id_, old) for id_, old in passages.items())))
    stage = Stage.NEW if remaining and memory.kind == "turn" else Stage.SUMMARIZED
    sql.execute(
        "UPDATE turns SET text = ?, reply = NULL, edited = 1, "
        "stage = CASE WHEN stage < ? THEN stage ELSE ? END WHERE seq = ?",
        (remaining, int(stage), int(stage), memory.turn),
    )
    return " ".join(removed)


def _remove_echoes(sql: Sql, user_id: int, since: int, gone: set[str]) -> None:
    """Later replies may quote it, and a later summary may have taken words from its question."""
    query = "SELECT seq, reply FROM turns WHERE user_id = ? AND seq > ? AND reply IS NOT NULL"
    replies = sql.execute(query, (user_id, since)).fetchall()
    quoting = [(seq,) for seq, reply in replies if not gone.isdisjoint(terms(reply))]
    sql.executemany("UPDATE turns SET reply = NULL WHERE seq = ?", quoting)
    for id_, seq, summary, source in sql.execute(
        "SELECT memories.id, seq, memories.text, turns.text FROM turns JOIN memories ON turn = seq "
        "WHERE turns.user_id = ? AND seq > ? AND kind = 'summary' AND edited = 0",
        (user_id, since),
    ).fetchall():
        if (shared := gone.intersection(terms(summary))) and shared.difference(terms(source)):
            _delete(sql, id_)
            sql.execute("UPDATE turns SET stage = ? WHERE seq = ?", (int(Stage.NEW), seq))


def _replace(sql: Sql, memory_id: int, entry: Entry) -> None:
    """It keeps its id. Its vector is made at the next search."""
    columns = ", ".join(f"{name} = ?" for name in Entry._fields)
    sql.execute(f"UPDATE memories SET {columns} WHERE id = ?", (*entry, memory_id))
    query = "UPDATE memories SET replaced_by = NULL WHERE id = ? OR replaced_by = ?"
    sql.execute(query, (memory_id, memory_id))


def _delete(sql: Sql, memory_id: int) -> None:
    """What it replaced is true again, unless something later replaced it in turn."""
    sql.execute(
        "UPDATE memories SET replaced_by = (SELECT replaced_by FROM memories WHERE id = ?) "
        "WHERE replaced_by = ?",
        (memory_id, memory_id),
    )
    sql.execute("DELETE FROM memories WHERE id = ?", (memory_id,))


def _rows(sql: Sql, condition: str, *values: int) -> list[_Row]:
    query = f"SELECT id, turn, kind, text FROM memories WHERE {condition}"
    return sorted(_Row(*row) for row in sql.execute(query, values))
