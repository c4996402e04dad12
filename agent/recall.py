"""Choose the memories that go into a reply's prompt."""

from collections.abc import Callable, Collection, Sequence

from gieok.agent.memory.records import Hit
from gieok.agent.model.prompt import Recalled
from gieok.agent.query import Query, in_first_person
from gieok.summarizer.facts.faithfulness import claims
from gieok.summarizer.text import terms, words

_MOST_FOR_QUESTION = 8
_MOST_FOR_ADVICE = 3  # given many, the model takes a request for advice for a quiz
_MOST_FOR_REMARK = 2
# What people ask about themselves often shares no word with what they said, so it gets the benefit
# of the doubt. Any other message calls up only what is plainly about it.
_FLOOR_FOR_OWN_PAST = 0.005
_FLOOR = 0.15
_LIKELIEST = 4


def recall(
    found: Sequence[Hit], query: Query, in_view: Collection[str], fit: Callable[[list[Hit]], bool]
) -> list[Hit]:
    """Choose among what a search `found`. `in_view` are the ids of the turns in the history.

    A turn that does not `fit` in the prompt is passed over, which lets its summary in.
    """
    if not query.asks and not terms(query.message):
        return []
    floor = _FLOOR_FOR_OWN_PAST if query.about_user else _FLOOR
    most = _MOST_FOR_QUESTION if query.asks else _MOST_FOR_REMARK
    if query.for_advice:
        most = _MOST_FOR_ADVICE
    worth = {
        hit: _worth(hit)
        for hit in found
        if terms(hit.text) and (query.asks or hit.sources[0] not in in_view)
    }
    chosen: list[Hit] = []
    for hit in sorted(worth, key=worth.__getitem__, reverse=True):
        if len(chosen) == most or worth[hit] < floor:
            break
        if any(_covers(other, hit) for other in chosen):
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
    likeliest = {hit.sources[0] for hit in sorted(chosen, key=_worth)[-_LIKELIEST:]}
    return next((age for age, id_ in enumerate(in_view) if id_ in likeliest), len(in_view))


def as_recalled(hits: Sequence[Hit], message: str, user: str) -> list[Recalled]:
    """Mark each memory as the user's or, by name, as someone else's."""
    said, about_self = set(words(message)), in_first_person(message)

    def is_own(speaker: str) -> bool:
        # "Where does Sam live?" wants an answer about Sam, even when Sam asks.
        asked_by_name = said.issuperset(words(speaker)) and not about_self
        return speaker.casefold() in (user.casefold(), "user") and not asked_by_name

    return [Recalled(hit.text, None if is_own(hit.speaker) else hit.speaker) for hit in hits]


def _worth(hit: Hit) -> float:
    """Small talk is short and impersonal, and its vector is near every question's."""
    substance = (1 + len(terms(hit.text)) + 3 * in_first_person(hit.text)) / 8
    return hit.score * min(substance, 1)


def _covers(hit: Hit, other: Hit) -> bool:
    """Whether `other` would add nothing: it is a summary of `hit`'s text, or the same again."""
    if hit.sources == other.sources:
        return set(terms(hit.text)).issuperset(claims(other.text))
    return (hit.speaker, words(hit.text)) == (other.speaker, words(other.text))
