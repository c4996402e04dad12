"""Keep in the speaker's own words the facts that the summarizer passed over."""

import re
from collections.abc import Callable, Sequence

from gieok.agent.memory.records import Vectors
from gieok.summarizer.text import passages, statements, terms

SURE_OF_FACT = 0.5
_EXTRACT_CHARS = 160
_ENOUGH_COVERED = 0.6
_NAME_OR_NUMBER = re.compile(r"\b(?:[A-Z]|\d)\w*")


def missed_facts(
    text: str, facts: Sequence[str], tell: Callable[[Sequence[str]], Vectors]
) -> list[str]:
    """The summarizer reads only English, and little of it where it is terse or implied."""
    covered = set(terms(" ".join(facts)))
    runs = [run for run in passages(statements(text), _EXTRACT_CHARS) if _has_more(run, covered)]
    return [run for run, chance in zip(runs, tell(runs), strict=True) if chance >= SURE_OF_FACT]


def _has_more(run: str, covered: set[str]) -> bool:
    said, marked = set(terms(run)), terms(" ".join(_NAME_OR_NUMBER.findall(run, 1)))
    return len(said & covered) < _ENOUGH_COVERED * len(said) or not covered.issuperset(marked)
