"""A conversation as the model reads it: a line for each turn, and the speakers numbered.

Numbers cannot be misspelt, and stand for a name in any script. The names go back in afterwards.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from gieok.summarizer.text import one_line, passages, sentences
from gieok.summarizer.turn import Turn

_ALIAS = re.compile(r"#?Person ?(\d+)#?")
_EMOTICON = re.compile(
    r"[ㄱ-ㅎㅏ-ㅣ]+|#@이모티콘#[^#\s]*#?|\^[_.-]?\^|(?<!\w)[:;=]-?[()DPp]+(?!\w)"
    r"|[\U0001f300-\U0001faff\u2600-\u27bf\ufe0f\u200d]+"
)
_PIECE_CHARS = 400


def without_emoticons(turns: Sequence[Turn]) -> list[Turn]:
    return [replace(turn, text=_EMOTICON.sub(" ", turn.text)) for turn in turns]


class Script:
    def __init__(self, turns: Sequence[Turn], *, numbered: bool = True) -> None:
        """One speaker's messages in a row make one turn."""
        spoken = [turn for turn in turns if turn.text.strip()]
        self.turns = [
            Turn(speaker, one_line(" ".join(turn.text for turn in run)))
            for speaker, run in groupby(spoken, key=lambda turn: one_line(turn.speaker))
        ]
        names = dict.fromkeys(turn.speaker for turn in self.turns)
        self._labels = {n: f"Person{i}" if numbered else n for i, n in enumerate(names, 1)}
        self._names = {label: name for name, label in self._labels.items()}
        self.lines = [f"{self._labels[turn.speaker]}: {turn.text}" for turn in self.turns]

    def numbered(self, summary: str) -> str:
        """A reference summary as the model should write it."""
        names = "|".join(map(re.escape, sorted(self._labels, key=len, reverse=True)))
        whole_name = rf"(?<![A-Za-z0-9])(?:{names})(?![A-Za-z0-9])"
        return re.sub(whole_name, lambda name: self._labels[name[0]], one_line(summary))

    def named(self, summary: str) -> str:
        return _ALIAS.sub(lambda alias: self._names.get(f"Person{alias[1]}", alias[0]), summary)


def parts(turns: Sequence[Turn], length: Callable[[str], int], room: int) -> Iterator[list[Turn]]:
    """Cut a conversation into runs of like length, none much above `room`. Nothing is left out."""
    pieces = [
        (replace(turn, text=text), length(f"{turn.speaker}: {text}") + 1)
        for turn in turns
        for text in passages(sentences(turn.text), min(_PIECE_CHARS, room // 3))
    ]
    total = sum(size for _, size in pieces)
    share = total / -(-total // room)
    part: list[Turn] = []
    filled = 0.0
    for piece, size in pieces:
        if part and filled + size / 2 > share:
            yield part
            part, filled = [], filled - share
        part.append(piece)
        filled += size
    yield part
