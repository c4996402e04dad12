"""A conversation as the model reads it: a line for each turn, and the speakers numbered.

Numbers cannot be misspelt, and stand for a name in any script. The names go back in afterwards.
A document is turns with no speaker, one for each paragraph.
"""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby

from gieok.summarizer.text import one_line, passages, sentences
from gieok.summarizer.turn import Turn

_ALIAS = re.compile(r"#?Person ?(\d+)#?")
_LABEL = re.compile(r"(?:Person\d+: )?")
_SENTENCE_CHARS = 300


class Script:
    def __init__(self, turns: Sequence[Turn], *, numbered: bool = True) -> None:
        """One speaker's messages in a row make one turn."""
        spoken = [turn for turn in turns if turn.text.strip()]
        self.turns: list[Turn] = []
        for speaker, run in groupby(spoken, key=lambda turn: one_line(turn.speaker)):
            texts = [one_line(turn.text) for turn in run]
            self.turns += [
                Turn(speaker, text) for text in ([" ".join(texts)] if speaker else texts)
            ]
        names = dict.fromkeys(turn.speaker for turn in self.turns if turn.speaker)
        self._labels = {n: f"Person{i}" if numbered else n for i, n in enumerate(names, 1)}
        self._names = {label: name for name, label in self._labels.items()}
        self.lines = [*map(self._line, self.turns)]

    def _line(self, turn: Turn) -> str:
        return quoted([Turn(self._labels.get(turn.speaker, ""), turn.text)])

    def sentences(self) -> tuple[list[Turn], list[str]]:
        """A turn for each sentence, and its line."""
        said = [Turn(t.speaker, text) for t in self.turns for text in _sentences(t.text)]
        return said, [*map(self._line, said)]

    def numbered(self, summary: str) -> str:
        """A reference summary as the model should write it."""
        if not self._labels:
            return one_line(summary)
        names = "|".join(map(re.escape, sorted(self._labels, key=len, reverse=True)))
        whole_name = rf"(?<![A-Za-z0-9])(?:{names})(?![A-Za-z0-9])"
        return re.sub(whole_name, lambda name: self._labels[name[0]], one_line(summary))

    def named(self, summary: str) -> str:
        return _ALIAS.sub(lambda alias: self._names.get(f"Person{alias[1]}", alias[0]), summary)


def quoted(turns: Iterable[Turn]) -> str:
    return " ".join(f"{turn.speaker}: {turn.text}" if turn.speaker else turn.text for turn in turns)


def split_line(line: str) -> tuple[str, list[str]]:
    """A numbered line's label, with its colon, and its sentences."""
    text = _LABEL.sub("", line, count=1)
    return line[: len(line) - len(text)], _sentences(text)


def sentence_lines(lines: Iterable[str]) -> list[str]:
    """What `Script.sentences` gives, from the lines alone."""
    return [label + text for label, texts in map(split_line, lines) for text in texts]


def _sentences(text: str) -> list[str]:
    """Text with no punctuation is cut too."""
    return [part for sentence in sentences(text) for part in passages([sentence], _SENTENCE_CHARS)]
