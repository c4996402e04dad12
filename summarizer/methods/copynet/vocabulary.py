"""Words to ids and back. A source lends the vocabulary its own unknown words."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from gieok.summarizer.methods.writer import Lines
from gieok.summarizer.segments import joined, segments

PAD, START, END, UNKNOWN, LINE_END = SPECIAL = range(5)


class Source(NamedTuple):
    ids: list[int]
    lent: list[str]  # the words of the ids past the vocabulary's end


class Vocabulary:
    def __init__(self, words: Sequence[str]) -> None:
        self.words = words
        self._ids = {word: id_ for id_, word in enumerate(words, len(SPECIAL))}

    def __len__(self) -> int:
        return len(SPECIAL) + len(self.words)

    def source(self, lines: Lines) -> Source:
        lent: dict[str, int] = {}
        ids = []
        for line in lines:
            for word in segments(line):
                ids.append(self._ids.get(word) or lent.setdefault(word, len(self) + len(lent)))
            ids.append(LINE_END)
        return Source(ids, list(lent))

    def target(self, summary: str, lent: Sequence[str]) -> list[int]:
        own = {word: id_ for id_, word in enumerate(lent, len(self))}
        return [*(self._ids.get(word) or own.get(word, UNKNOWN) for word in segments(summary)), END]

    def text(self, ids: Iterable[int], lent: Sequence[str]) -> str:
        return joined(
            self.words[id_ - len(SPECIAL)] if id_ < len(self) else lent[id_ - len(self)]
            for id_ in ids
            if id_ not in SPECIAL
        )
