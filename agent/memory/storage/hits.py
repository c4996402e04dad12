"""Read memories as hits. The rows that share a key are repeats, and make one hit."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import datetime

from gieok.agent.memory.records import KINDS, Hit, Kind
from gieok.agent.memory.storage.schema import Sql
from gieok.agent.memory.storage.store import rows_in

_WITH_TURNS = "FROM memories JOIN turns ON seq = turn"


def hits_by_key(
    sql: Sql, user_id: int, keys: Sequence[int], kinds: Collection[Kind] = KINDS
) -> dict[int, Hit]:
    """In the order of `keys`, without those that are gone. The latest repeat speaks for all."""
    repeats = defaultdict(list)
    for key, id_, kind, text, later, seq, source, speaker, own, time in rows_in(
        sql,
        "SELECT key, memories.id, kind, memories.text, replaced_by, seq, turns.id, speaker, own, "
        f"time {_WITH_TURNS} WHERE memories.user_id = ? AND key IN ({{}})",
        user_id,
        list(dict.fromkeys(keys)),
    ):
        if kind in kinds:
            when = datetime.fromisoformat(time)
            hit = Hit(id_, text, speaker, when, (source,), kind, 0.0, 0.0, bool(own), later)
            repeats[key].append(((when.timestamp(), seq, -id_), hit))
    hits = {}
    for key in filter(repeats.__contains__, keys):
        latest, *earlier = (hit for _, hit in sorted(repeats[key], reverse=True))
        sources = dict.fromkeys(hit.sources[0] for hit in (latest, *earlier))
        hits[key] = replace(latest, sources=tuple(sources)) if earlier else latest
    return hits


def latest_keys(sql: Sql, user_id: int, limit: int | None, offset: int) -> list[int]:
    rows = sql.execute(
        f"SELECT key {_WITH_TURNS} WHERE memories.user_id = ? GROUP BY key "
        "ORDER BY max(time) DESC, max(seq) DESC, min(memories.id) LIMIT ? OFFSET ?",
        (user_id, min(2**62 if limit is None else limit, 2**62), min(offset, 2**62)),
    )
    return [key for [key] in rows]


def keys_of_turns(sql: Sql, user_id: int, turn_ids: Sequence[str]) -> dict[str, list[int]]:
    keys = defaultdict(list)
    for turn_id, key in rows_in(
        sql,
        f"SELECT turns.id, key {_WITH_TURNS} WHERE turns.user_id = ? AND turns.id IN ({{}}) "
        "ORDER BY memories.id",
        user_id,
        list(dict.fromkeys(turn_ids)),
    ):
        keys[turn_id].append(key)
    return keys


def current_key(sql: Sql, memory_id: int) -> int:
    """The key at the end of the chain of memories that replaced this one, each the one before."""
    seen, key = set(), 0
    following: int | None = memory_id
    while following is not None and following not in seen:
        seen.add(following)
        query = "SELECT key, replaced_by FROM memories WHERE id = ?"
        key, following = sql.execute(query, (following,)).fetchone() or (0, None)  # just deleted
    return key
