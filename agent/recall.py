"""Choose the memories that go into a reply's prompt."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from datetime import date

from gieok.agent.memory.memory import Memory, kinds_of
from gieok.agent.memory.records import Hit, Kind
from gieok.agent.model.prompt import Recalled
from gieok.agent.query import Query
from gieok.summarizer.facts.faithfulness import claims
from gieok.summarizer.text import in_first_person, terms, words

_SEARCHED = 20
_MOST_FOR_QUESTION = 8
_MOST_FOR_ADVICE = 3  # given many, the model takes a request for advice for a quiz
_MOST_FOR_REMARK = 2
_FLOOR_FOR_MATCH = 0.22
_FLOOR_FOR_BEST = 0.4  # of the best memory's probability and match together
_FLOOR_FOR_ANSWER = 0.05  # of the judge's probability; the chat model reads past a wrong memory
_PLAIN_MATCH = 0.3  # so near to a question that it is shown whatever the judge says
_SHORT_TURN_CHARS = 200
_LIKELIEST = 4


def related(
    memory: Memory, query: Query, user: str, turn_id: str | None, kind: Kind | None
) -> list[Hit]:
    """The memories that bear on a message, the likeliest first. `turn_id` is the message's own."""
    if not query.asks and not terms(query.message):
        return []
    hits = memory.search(query.message, user=user, k=_SEARCHED, kind=kind, questions=False)
    hits = [hit for hit in hits if hit.sources != (turn_id,) and terms(hit.text)]
    if query.asks:
        chances = dict(zip(hits, memory.answers(query.message, hits, user=user), strict=True))
        worth = {
            hit: chance + hit.score
            for hit, chance in chances.items()
            if chance >= _FLOOR_FOR_ANSWER or _weight(hit) >= _PLAIN_MATCH
        }
        # Among twenty memories, one always looks a little like an answer.
        if all(chances[hit] + _weight(hit) < _FLOOR_FOR_BEST for hit in worth):
            return []
    else:
        worth = {hit: _weight(hit) for hit in hits if _weight(hit) >= _FLOOR_FOR_MATCH}
    of_turns = memory.finder.of_turns([hit.sources[0] for hit in worth], user, kinds_of(kind))
    found: dict[int, Hit] = {}
    for hit in sorted(worth, key=worth.__getitem__, reverse=True):
        for shown in (
            *memory.finder.current(hit, user, kinds_of(kind)),
            *_with_its_turn(hit, of_turns),
        ):
            found.setdefault(shown.id, shown)
    return list(found.values())


def choose(
    found: Sequence[Hit], query: Query, in_view: Collection[str], fit: Callable[[list[Hit]], bool]
) -> list[Hit]:
    """The first of those `found` that add something. `in_view` are the turns in the history.

    A turn that does not `fit` in the prompt is passed over, which lets its summary in.
    """
    most = _MOST_FOR_QUESTION if query.asks else _MOST_FOR_REMARK
    if query.for_advice:
        most = _MOST_FOR_ADVICE
    chosen: list[Hit] = []
    for hit in found:
        if len(chosen) == most:
            break
        # Only a question may be about how things were.
        is_moot = not query.asks and (hit.sources[0] in in_view or hit.replaced_by)
        if is_moot or any(_covers(other, hit) for other in chosen):
            continue
        with_hit = [other for other in chosen if not _covers(hit, other)] + [hit]
        if fit(with_hit):
            chosen = with_hit
    return chosen


def exchanges_to_show(chosen: Sequence[Hit], query: Query, in_view: Sequence[str]) -> int:
    """How many of the exchanges `in_view`, the latest first, may stay in the history.

    The history comes before the memories, so news in it looks older than the fact that it replaces.
    Where such news may answer a question about the user, it is shown among the memories alone.
    """
    has_older = any(hit.sources[0] not in in_view for hit in chosen)
    if not query.about_user or query.for_advice or not has_older:
        return len(in_view)
    likeliest = {hit.sources[0] for hit in chosen[:_LIKELIEST]}
    return next((age for age, id_ in enumerate(in_view) if id_ in likeliest), len(in_view))


def as_recalled(hits: Sequence[Hit], message: str) -> list[Recalled]:
    """Mark each memory as the user's or, by name, as someone else's."""
    said, about_self, today = set(words(message)), in_first_person(message), date.today()

    def speaker(hit: Hit) -> str | None:
        # "Where does Sam live?" wants an answer about Sam, even when Sam asks.
        asked_by_name = said.issuperset(words(hit.speaker)) and not about_self
        return None if hit.own and not asked_by_name else hit.speaker

    return [
        Recalled(hit.text if hit.time.date() == today else hit.dated_text, speaker(hit))
        for hit in hits
    ]


def _with_its_turn(hit: Hit, of_turns: Mapping[str, Sequence[Hit]]) -> list[Hit]:
    """A short turn's own words are better evidence than a summary, which may yet add to them."""
    others = [replace(o, score=hit.score, match=hit.match) for o in of_turns[hit.sources[0]]]
    turns = [other for other in others if other.kind == "turn"]
    if len(turns) == 1 and (hit.kind == "turn" or len(turns[0].text) <= _SHORT_TURN_CHARS):
        return others
    return [hit]


def _weight(hit: Hit) -> float:
    """Small talk is short and impersonal, and its vector is near every message's."""
    return hit.match * min((1 + len(terms(hit.text)) + 3 * in_first_person(hit.text)) / 8, 1)


def _covers(hit: Hit, other: Hit) -> bool:
    """Whether `other` would add nothing: it is a summary of `hit`'s text, or the same again."""
    if hit.sources[0] == other.sources[0]:
        return set(terms(hit.text)).issuperset(claims(other.text))
    return (hit.speaker, words(hit.text)) == (other.speaker, words(other.text))
