"""Find the names and numbers of a summary that its conversation does not hold."""

import re
from collections.abc import Sequence

from gieok.summarizer.text import sentences, terms, words
from gieok.summarizer.turn import Turn

_UNITS = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen""".split()  # noqa: SIM905
_TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
_VALUES = {word: n for n, word in enumerate(_UNITS)} | {w: 10 * n for n, w in enumerate(_TENS, 2)}
_DIGITS = re.compile(r"\d+(?:,\d{3}\b)*")
_LATIN_WORD = re.compile(r"[A-Za-z0-9\u00c0-\u024f]+")  # a Korean particle may be attached
# A capital that says nothing about a name: titles, and what a sentence may open with.
_NOT_NAMES = frozenset(
    terms(
        """Mr Mrs Ms Miss Dr TV After Although Before Besides Both Because Eventually Finally First
        However Later Meanwhile Neither Now Since Though Thus Therefore Two Unfortunately While"""
    )
)


def ungrounded(summary: str, turns: Sequence[Turn]) -> list[str]:
    said = " ".join(f"{turn.speaker} {turn.text}" for turn in turns)
    known = _NOT_NAMES.union(terms(said), terms(" ".join(_LATIN_WORD.findall(said))))
    capitalised = [word for word in _LATIN_WORD.findall(summary) if word[0].isupper()]
    names = [name for name in capitalised if not known.issuperset(terms(name))]
    for speaker in sorted({turn.speaker for turn in turns}, key=len, reverse=True):
        summary = summary.replace(speaker, " ") if _DIGITS.search(speaker) else summary
    # "One" and "two" mostly count what the conversation names one by one.
    numbers = _numbers(summary, spelt_from=3) - _numbers(" ".join(turn.text for turn in turns))
    return names + sorted(numbers)


def grounded(candidates: Sequence[str], turns: Sequence[Turn]) -> str:
    """The first candidate that invents nothing, or else those sentences of the first."""
    for candidate in candidates:
        if candidate and not ungrounded(candidate, turns):
            return candidate
    return " ".join(part for part in sentences(candidates[0]) if not ungrounded(part, turns))


def _numbers(text: str, spelt_from: int = 0) -> set[str]:
    """As digits, whether the text has digits or words."""
    found = {digits.replace(",", "").lstrip("0") for digits in _DIGITS.findall(text)}
    tens = 0
    for word in [*words(text), ""]:
        value = _VALUES.get(word, 0)
        if tens and 0 < value < 10:
            value, tens = tens + value, 0
        found.add(str(tens))
        tens = value if word in _TENS else 0
        if not tens and value >= spelt_from:
            found.add(str(value))
    return found - {"", "0"}
