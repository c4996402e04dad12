"""Find the speakers whom a query names."""

import re
from collections import defaultdict
from typing import NamedTuple

from gieok.summarizer.text import has_hangul, terms

_WORD = re.compile(r"(?P<name>[^\W_]+)(?P<possessive>['\u2019]s\b)?")
_KOREAN_ENDING = re.compile(r"(?:이|씨|님)?(?:은|는|이|가|을|를|의|네|와|과|랑|도|한테|에게)?")


class Reading(NamedTuple):
    speakers: set[int]
    in_first_person: str  # "Where does I live?" is nearer to "I moved to Leeds" than Sam's name is
    without_names: str


class Speakers:
    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}
        self._by_first_name: dict[str, dict[int, list[str]]] = defaultdict(dict)

    def number(self, speaker: str) -> int:
        if speaker not in self._numbers:
            name = speaker.casefold()
            number = self._numbers[speaker] = self._numbers.setdefault(name, len(self._numbers))
            first, *others = re.findall(r"[^\W_]+", name) or [""]
            self._by_first_name[first][number] = others
            if has_hangul(first) and len(first) == 3:  # 김민지 is 민지 to her friends
                self._by_first_name[first[1:]][number] = []
        return self._numbers[speaker]

    def read(self, query: str) -> Reading:
        """The first speaker who is named is the subject. Later names are words to look for."""
        found = list(_WORD.finditer(query))
        said = [word["name"].casefold() for word in found]
        for index, word in enumerate(found):
            bearers = self._bearers(word)
            if not bearers or said[index - 1 : index] == ["my"]:
                continue
            following = said[index + 1 :]
            whole = {
                n: rest for n, rest in bearers.items() if rest and following[: len(rest)] == rest
            }
            last = found[index + max(map(len, whole.values()), default=0)]
            pronoun = "내가" if has_hangul(word[0]) else "my" if last["possessive"] else "I"
            before, after = query[: word.start()], query[last.end() :]
            return Reading(set(whole or bearers), before + pronoun + after, before + after)
        return Reading(set(), query, query)

    def _bearers(self, word: re.Match[str]) -> dict[int, list[str]]:
        name = word["name"].casefold()
        if has_hangul(name):
            for end in range(min(len(name), 8), 1, -1):
                if name[:end] in self._by_first_name and _KOREAN_ENDING.fullmatch(name, end):
                    return self._by_first_name[name[:end]]
        if name not in self._by_first_name:
            return {}
        # "Will" is a name only with a capital that the start of the query does not explain.
        is_name = terms(name) or (word.start() and word["name"].istitle() and name != "i")
        return self._by_first_name[name] if is_name else {}
