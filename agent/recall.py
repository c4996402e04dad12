"""Choose the memories that go into a reply's prompt."""

from collections.abc import Callable, Collection, Sequence

from gieok.agent.memory.records import Hit
from gieok.agent.model.prompt import Recalled
from gieok.summarizer.facts.faithfulness import claims
from gieok.summarizer.text import is_question, sentences, terms, words

_MOST_FOR_QUESTION = 8
_MOST_FOR_REMARK = 2
# What people ask about themselves often shares no word with what they said, so it gets the benefit
# of the doubt. Any other message calls up only what is plainly about it.
_FLOOR_FOR_OWN_PAST = 0.005
_FLOOR = 0.15
_FIRST_PERSON = frozenset({"i", "im", "ive", "my", "me", "myself", "we", "our"})


def recall(
    found: Sequence[Hit], message: str, in_view: Collection[str], fit: Callable[[list[Hit]], bool]
) -> list[Hit]:
    """Choose among what a search `found`. `in_view` are the ids of the turns in the history.

    A turn that does not `fit` in the prompt is passed over, which lets its summary in.
    """
    questions = [sentence for sentence in sentences(message) if is_question(sentence)]
    floor = _FLOOR_FOR_OWN_PAST if any(map(_in_first_person, questions)) else _FLOOR
    if not questions and not terms(message):
        return []
    hits = [
        hit
        for hit in found
        if _worth(hit) >= floor and terms(hit.text) and (questions or hit.sources[0] not in in_view)
    ]
    hits.sort(key=_worth, reverse=True)
    chosen: list[Hit] = []
    for hit in hits:
        if len(chosen) == (_MOST_FOR_QUESTION if questions else _MOST_FOR_REMARK):
            break
        if any(_covers(other, hit) for other in chosen):
            continue
        with_hit = [other for other in chosen if not _covers(hit, other)] + [hit]
        if fit(with_hit):
            chosen = with_hit
    return chosen


def as_recalled(hits: Sequence[Hit], message: str, user: str) -> list[Recalled]:
    """Mark each memory as the user's or, by name, as someone else's."""
    said, about_self = set(words(message)), _in_first_person(message)

    def is_own(speaker: str) -> bool:
        # "Where does Sam live?" wants an answer about Sam, even when Sam asks.
        asked_by_name = said.issuperset(words(speaker)) and not about_self
        return speaker.casefold() in (user.casefold(), "user") and not asked_by_name

    return [Recalled(hit.text, None if is_own(hit.speaker) else hit.speaker) for hit in hits]


def _in_first_person(text: str) -> bool:
    said = words(text.casefold().replace("tell me", ""))
    return any(word.partition("'")[0] in _FIRST_PERSON for word in said)


def _worth(hit: Hit) -> float:
    """Small talk is short and impersonal, and its vector is near every question's."""
    substance = (1 + len(terms(hit.text)) + 3 * _in_first_person(hit.text)) / 8
    return hit.score * min(substance, 1)


def _covers(hit: Hit, other: Hit) -> bool:
    """Whether `other` would add nothing: it is a summary of `hit`'s text, or the same again."""
    if hit.sources == other.sources:
        return set(terms(hit.text)).issuperset(claims(other.text))
    return (hit.speaker, words(hit.text)) == (other.speaker, words(other.text))
