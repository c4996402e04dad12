"""Choose the memories that go into a reply's prompt."""

from collections.abc import Collection, Sequence

from gieok.agent.memory.memory import Memory
from gieok.agent.memory.records import Hit
from gieok.agent.model.prompt import Recalled
from gieok.summarizer.text import asks, terms, words

_SEARCHED = 32
_MOST = 4
# A question gets the benefit of the doubt. A remark calls up only what is plainly about it.
_FLOOR_FOR_QUESTION = 0.08
_FLOOR_FOR_REMARK = 0.25
_SHARE_OF_BEST = 0.5
_FIRST_PERSON = frozenset({"i", "i'm", "im", "my", "me"})


def recall(memory: Memory, message: str, user: str, in_view: Collection[str]) -> list[Hit]:
    """The best memories first. `in_view` are the ids of the turns that the prompt holds anyway."""
    hits = memory.search(message, user=user, k=_SEARCHED, questions=False)
    if not asks(message):
        hits = [hit for hit in hits if hit.sources[0] not in in_view]
    floor = _FLOOR_FOR_QUESTION if asks(message) else _FLOOR_FOR_REMARK
    chosen: list[Hit] = []
    for hit in hits:
        if len(chosen) == _MOST or hit.score < max(floor, _SHARE_OF_BEST * hits[0].score):
            break
        if terms(hit.text) and not any(_covers(other, hit) for other in chosen):
            chosen = [other for other in chosen if not _covers(hit, other)] + [hit]
    return chosen


def as_recalled(hits: Sequence[Hit], message: str, user: str) -> list[Recalled]:
    """Mark each memory as the user's or, by name, as someone else's."""
    said = set(words(message))

    def is_own(speaker: str) -> bool:
        # "Where does Sam live?" wants an answer about Sam, even when Sam asks.
        asked_by_name = said.issuperset(words(speaker)) and not said & _FIRST_PERSON
        return speaker.casefold() in (user.casefold(), "user") and not asked_by_name

    return [Recalled(hit.text, None if is_own(hit.speaker) else hit.speaker) for hit in hits]


def _covers(hit: Hit, other: Hit) -> bool:
    """Whether `other` would add nothing: it is a summary of `hit`'s text, or the same again."""
    if hit.sources == other.sources:
        return set(terms(hit.text)).issuperset(terms(other.text))
    return (hit.speaker, words(hit.text)) == (other.speaker, words(other.text))
