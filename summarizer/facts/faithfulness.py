"""Check a summary sentence against the turn that it came from."""

import re
from collections.abc import Callable, Sequence

from gieok.summarizer.facts.source import Source
from gieok.summarizer.text import sentences, terms, words

# Words that only frame a fact ("I have a cat *named* Miso"), which a summary may bring itself.
_FRAMING = frozenset(terms("name named called like enjoy own currently recently not don't doesn't"))
_NEGATION = re.compile(r"n't$|^(?:no|not|never|nor|neither|cannot|dont|doesnt|didnt|cant|isnt)$")
_OTHER_PEOPLE = frozenset({"he", "she", "they", "you", "his", "her", "their", "your"})
_SELF = frozenset({"i", "im", "ive", "we"})
_LIKING = frozenset(terms("like enjoy"))
_FONDNESS = _LIKING.union(terms("love adore favourite favorite fav fave fan prefer hobby fun best"))
# What may come before a fact whose "I" is left unsaid: "Yeah, got a gecko".
_OPENERS = frozenset(terms("yes yeah yep well actually mostly still now get got go went"))


def claims(fact: str) -> set[str]:
    """The terms that a fact must find in its source."""
    return set(terms(fact)) - _FRAMING


def checked(summary: str, source: Source, extract: Callable[[], Sequence[str]]) -> list[str]:
    """The summary's sentences. One that the turn does not support gives way to an extracted one."""
    said = sentences(source.said)
    facts = []
    for fact in sentences(summary):
        if is_supported(fact, said, source.question):
            facts.append(fact)
        elif near := [text for text in extract() if claims(fact).intersection(terms(text))]:
            facts.append(_closest(fact, near))
    return facts


def _closest(fact: str, said: Sequence[str]) -> str:
    """The sentence that shares most terms with the fact."""
    claimed = set(terms(fact))
    return max(said, key=lambda sentence: len(claimed.intersection(terms(sentence))))


def is_supported(fact: str, said: Sequence[str], question: str = "") -> bool:
    """Whether `said`, in answer to `question`, backs the fact's words, sign and owner."""
    claimed = claims(fact)
    stated = set(terms(" ".join(said)))
    if not claimed & stated or not claimed <= stated.union(terms(question)):
        return False
    source = _closest(fact, said)
    if _LIKING.intersection(terms(fact)) and _FONDNESS.isdisjoint(terms(f"{source} {question}")):
        return False
    if "if" in words(source) and "if" not in words(fact):
        return False
    return _is_negated(fact) == _is_negated(source) and _keeps_owner(fact, source)


def _is_negated(sentence: str) -> bool:
    return any(_NEGATION.search(word) for word in words(sentence))


def _keeps_owner(fact: str, source: str) -> bool:
    """Refuse "I am a nurse" for "my sister is a nurse", "she is a nurse" or "Jo is a nurse"."""
    claimed = set(terms(fact))
    spoken = [word.partition("'")[0] for word in words(source)]
    owner: list[str] = []
    for index, word in enumerate(spoken):
        if word in _SELF or word in _OTHER_PEOPLE or word == "my":
            owner = spoken[index : index + 2]
        elif claimed.intersection(terms(word)):
            break
        elif not owner and not _OPENERS.issuperset(terms(word)):
            owner = [word]
    if not owner or owner[0] in _SELF:
        return True
    if owner[0] == "my":
        return claimed.issuperset(terms(owner[-1]))
    return words(fact)[0].partition("'")[0] not in _SELF
