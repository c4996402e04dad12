"""From a query to hits."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import date

from gieok.agent.memory.dates import periods_in
from gieok.agent.memory.entries import Indexer
from gieok.agent.memory.records import Hit, Kind
from gieok.agent.memory.search.index import Wanted
from gieok.agent.memory.search.indexes import Indexes
from gieok.agent.memory.storage.hits import current_key, hits_by_key, keys_of_turns
from gieok.agent.memory.storage.store import Store
from gieok.summarizer.text import in_first_person, terms


class Finder:
    def __init__(self, store: Store, indexes: Indexes, indexer: Indexer) -> None:
        self._store, self._indexes, self._indexer = store, indexes, indexer

    def search(
        self, query: str, user: str, count: int, kinds: Collection[Kind], questions: bool
    ) -> list[Hit]:
        """A memory that was replaced comes just after the one that holds today."""
        with self._indexes.current(user) as current:
            if current is None:
                return []
            index, (user_id, _) = current
            speakers, reworded, rest = index.speakers.read(query)
            own = not speakers and in_first_person(query)
            vector, periods = self._indexer.vector(reworded), periods_in(query, date.today())
            wanted = Wanted(
                vector, terms(rest) or terms(query), speakers, own, periods, kinds, questions
            )
            ranked = index.ranked(wanted, count)
        # The text comes from the store, so a hit is never one that was deleted meanwhile.
        with self._store.reading() as sql:
            hits = hits_by_key(sql, user_id, [row.key for row in ranked], kinds)
        found: dict[int, Hit] = {}
        for key, score, match in (row for row in ranked if row.key in hits):
            hit = replace(hits[key], score=score, match=match)
            for link in (*self.current(hit, user, kinds), hit):
                found.setdefault(link.id, link)
        return list(found.values())[:count]

    def current(self, hit: Hit, user: str, kinds: Collection[Kind]) -> list[Hit]:
        """The memory that holds today in place of this one, if it was replaced."""
        if hit.replaced_by is None:
            return []
        with self._store.reading() as sql:
            user_id, _ = self._store.edition(sql, user)
            found = hits_by_key(sql, user_id, [current_key(sql, hit.replaced_by)], kinds)
        return [replace(later, score=hit.score, match=hit.match) for later in found.values()]

    def in_first_person(self, query: str, user: str) -> str:
        with self._indexes.current(user) as current:
            return current[0].speakers.read(query).in_first_person if current else query

    def of_turns(
        self, ids: Sequence[str], user: str, kinds: Collection[Kind]
    ) -> dict[str, list[Hit]]:
        """All the memories of each of these turns."""
        with self._store.reading() as sql:
            user_id, _ = self._store.edition(sql, user)
            keys = keys_of_turns(sql, user_id, ids)
            hits = hits_by_key(sql, user_id, [key for some in keys.values() for key in some], kinds)
        return {
            id_: [hits[key] for key in dict.fromkeys(keys.get(id_, ())) if key in hits]
            for id_ in ids
        }
