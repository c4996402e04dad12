"""The background work on a turn: write its summaries, then find the facts that it replaces."""

from collections.abc import Callable, Sequence
from itertools import islice

from gieok.agent.memory.entries import Indexer
from gieok.agent.memory.extracts import missed_facts
from gieok.agent.memory.models import shared_judge, shared_summarizer
from gieok.agent.memory.records import Edition, Hit, Pending, Stage
from gieok.agent.memory.search.indexes import Indexes
from gieok.agent.memory.storage.backlog import Backlog
from gieok.agent.memory.storage.hits import hits_by_key, keys_of_turns
from gieok.agent.memory.storage.store import Store
from gieok.summarizer.text import terms

SURE_OF_CHANGE = 0.85
_TURNS_AT_ONCE = 16
_RIVALS = 8
_MOST_TERMS_IN_ONE_FACT = 12


class Digest:
    def __init__(
        self,
        store: Store,
        indexes: Indexes,
        indexer: Indexer,
        summarizer: str | None,
        judge: str | None,
    ) -> None:
        self.backlog = Backlog(store)
        self._store, self._indexes, self._indexer = store, indexes, indexer
        self._summarizer, self._judge = summarizer, judge

    def step(self, user: str, checkpoint: Callable[[], None]) -> list[Pending]:
        """Take some of the user's turns one stage further, and return them."""
        turns, edition = self.backlog.oldest(user, _TURNS_AT_ONCE)
        if turns and turns[0].stage == Stage.NEW:
            self._summarize(user, edition, turns, checkpoint)
            return turns
        for pending in turns:
            checkpoint()
            changes = self._changes(user, str(pending.turn.id))
            self.backlog.add_changes(user, edition, pending.seq, changes)
        return turns

    def _summarize(
        self, user: str, edition: Edition, turns: Sequence[Pending], checkpoint: Callable[[], None]
    ) -> None:
        summarizer = shared_summarizer(self._summarizer)
        checkpoint()
        found = summarizer.facts([(p.turn.text, p.previous) for p in turns], checkpoint)
        written = [
            (
                pending,
                facts + missed_facts(pending.turn.text, facts, shared_judge(self._judge).tell),
            )
            for pending, facts in zip(turns, found, strict=True)
        ]
        entries = iter(self._indexer.entries([(f, p.turn) for p, facts in written for f in facts]))
        summaries = [(pending.seq, list(islice(entries, len(facts)))) for pending, facts in written]
        self.backlog.add_summaries(user, edition, summaries)

    def _changes(self, user: str, turn_id: str) -> list[tuple[int, int]]:
        """The ids of each earlier and later memory, where this turn is one of the two."""
        with self._indexes.current(user) as current, self._store.reading() as sql:
            if current is None:
                return []
            index, (user_id, _) = current
            keys = keys_of_turns(sql, user_id, [turn_id])[turn_id]
            has_facts = hits_by_key(sql, user_id, keys, ["summary"])
            pairs = []
            for key, hit in hits_by_key(sql, user_id, keys if has_facts else []).items():
                if hit.sources[0] != turn_id:  # of a repeat, the latest turn is compared
                    continue
                if hit.kind == "turn":
                    earlier = index.rivals(key, terms(hit.text), _RIVALS, later=False)
                    pairs += [(other, hit) for other in hits_by_key(sql, user_id, earlier).values()]
                if key in has_facts:
                    later = index.rivals(key, terms(hit.text), _RIVALS, later=True)
                    pairs += [(hit, other) for other in hits_by_key(sql, user_id, later).values()]
        pairs = [(old, new) for old, new in pairs if old.replaced_by is None and _is_one_fact(old)]
        chances = shared_judge(self._judge).replaces([(old.text, new.text) for old, new in pairs])
        sure = [
            pair for pair, chance in zip(pairs, chances, strict=True) if chance >= SURE_OF_CHANGE
        ]
        return [(old.id, new.id) for old, new in sure]


def _is_one_fact(hit: Hit) -> bool:
    """Several are not history when one of them is."""
    return len(terms(hit.text)) <= _MOST_TERMS_IN_ONE_FACT
