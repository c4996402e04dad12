"""Write turns with their memories, and read them back whole."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import islice

from gieok.agent.memory.records import Entry, Kind, Stage, StoredTurn
from gieok.agent.memory.storage.schema import Sql
from gieok.agent.memory.storage.store import TURN_COLUMNS, Store, raise_edition, rows_in, turn_of
from gieok.summarizer.errors import InputError
from gieok.summarizer.turn import Turn


def already_stored(store: Store, user: str, turns: Sequence[Turn]) -> list[bool | None]:
    """For each turn: True if it is stored, False if its id is free, None if another has it."""
    with store.reading() as sql:
        known = _known(sql, store.edition(sql, user).user_id, turns)
    return [turn.id in known and (_is_same(turn, known[turn.id]) or None) for turn in turns]


def add_turns(
    store: Store, user: str, turns: Sequence[StoredTurn], entries: Iterable[Entry]
) -> None:
    """Store all the turns or none. `entries` are those of their memories, in the same order."""
    entries = iter(entries)
    with store.writing(user, create=True) as (sql, (user_id, _)):
        known = _known(sql, user_id, [stored.turn for stored in turns])
        conversation = _open_conversation(sql, user_id)
        added = []
        for stored in turns:
            turn, own_entries = stored.turn, list(islice(entries, len(stored.memories)))
            if turn.id in known:
                if not _is_same(turn, known[turn.id]):
                    raise InputError(f"the id {turn.id!r} already belongs to another message")
                continue
            known[turn.id] = (turn.speaker, turn.text)
            seq = _insert(sql, user_id, stored, conversation)
            kinds = [kind for kind, _ in stored.memories]
            add_memories(sql, user_id, seq, zip(kinds, own_entries, strict=True))
            added.append((seq, stored))
        if any(stored.replaced_by for _, stored in added):
            _link(sql, user_id, added)


def add_memories(sql: Sql, user_id: int, seq: int, memories: Iterable[tuple[Kind, Entry]]) -> None:
    sql.executemany(
        f"INSERT INTO memories (user_id, turn, kind, {', '.join(Entry._fields)}) "
        f"VALUES (?, ?, ?{', ?' * len(Entry._fields)})",
        [(user_id, seq, kind, *entry) for kind, entry in memories],
    )


def set_owners(store: Store, user: str, turns: Sequence[StoredTurn]) -> None:
    """Correct which of these stored turns are the user's own."""
    with store.writing(user) as (sql, (user_id, _)):
        query = "UPDATE turns SET own = ? WHERE user_id = ? AND id = ? AND own <> ?"
        rows = [(int(s.own), user_id, s.turn.id, int(s.own)) for s in turns]
        if sum(sql.execute(query, row).rowcount for row in rows):
            raise_edition(sql, user_id)


def whole_turns(store: Store, user: str) -> list[StoredTurn]:
    with store.reading() as sql:
        user_id, _ = store.edition(sql, user)
        current = _open_conversation(sql, user_id) if user_id else 0
        turns = sql.execute(
            f"SELECT seq, own, conversation - ?, reply, stage, edited, {TURN_COLUMNS} FROM turns "
            "WHERE user_id = ? ORDER BY seq",
            (current, user_id),
        ).fetchall()
        memories = defaultdict(list)
        for seq, *memory in sql.execute(
            "SELECT turn, id, kind, text, replaced_by FROM memories WHERE user_id = ? ORDER BY id",
            (user_id,),
        ):
            memories[seq].append(memory)
    places = {m[0]: (row[-1], n) for row in turns for n, m in enumerate(memories[row[0]])}
    return [
        StoredTurn(
            turn_of(*turn),
            bool(own),
            [(kind, text) for _, kind, text, _ in memories[seq]],
            conversation,
            reply,
            Stage(stage),
            bool(edited),
            {n: places[later] for n, (*_, later) in enumerate(memories[seq]) if later},
        )
        for seq, own, conversation, reply, stage, edited, *turn in turns
    ]


def _known(sql: Sql, user_id: int, turns: Sequence[Turn]) -> dict[object, tuple[str, str] | None]:
    """None stands for a turn that was edited or deleted, which no retry may bring back."""
    query = "SELECT id, speaker, text, edited FROM turns WHERE user_id = ? AND id IN ({})"
    rows = rows_in(sql, query, user_id, [turn.id for turn in turns])
    return {id_: None if edited else (speaker, text) for id_, speaker, text, edited in rows}


def _is_same(turn: Turn, known: tuple[str, str] | None) -> bool:
    return known in (None, (turn.speaker, turn.text))


def _open_conversation(sql: Sql, user_id: int) -> int:
    return int(sql.execute("SELECT conversation FROM users WHERE id = ?", (user_id,)).fetchone()[0])


def _insert(sql: Sql, user_id: int, stored: StoredTurn, open_conversation: int) -> int:
    turn = stored.turn
    assert turn.time is not None
    values = {
        "user_id": user_id,
        "id": turn.id,
        "speaker": turn.speaker,
        "text": turn.text,
        "time": turn.time.isoformat(),
        "own": int(stored.own),
        "conversation": None
        if stored.conversation is None
        else open_conversation + stored.conversation,
        "reply": stored.reply,
        "stage": int(stored.stage),
        "edited": int(stored.edited),
    }
    marks = ", ".join("?" * len(values))
    query = f"INSERT INTO turns ({', '.join(values)}) VALUES ({marks}) RETURNING seq"
    return int(sql.execute(query, list(values.values())).fetchall()[0][0])


def _link(sql: Sql, user_id: int, added: Sequence[tuple[int, StoredTurn]]) -> None:
    ids = defaultdict(list)
    query = "SELECT turn, id FROM memories WHERE user_id = ? AND turn >= ? ORDER BY id"
    for seq, id_ in sql.execute(query, (user_id, added[0][0])):
        ids[seq].append(id_)
    seqs = {stored.turn.id: seq for seq, stored in added}
    links = [
        (ids[seqs[later_turn]][later], ids[seq][earlier])
        for seq, stored in added
        for earlier, (later_turn, later) in stored.replaced_by.items()
        if later_turn in seqs
    ]
    sql.executemany("UPDATE memories SET replaced_by = ? WHERE id = ?", links)
