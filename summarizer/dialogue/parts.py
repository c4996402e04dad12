"""Cut a long conversation or document into parts that a model can read."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from gieok.summarizer.text import passages, sentences
from gieok.summarizer.turn import Turn

_PIECE_CHARS = 400


def parts(turns: Sequence[Turn], length: Callable[[Turn], int], room: int) -> Iterator[list[Turn]]:
    """Cut a conversation into runs of like length, none much above `room`. Nothing is left out."""
    cut = (
        replace(turn, text=text)
        for turn in turns
        for text in passages(sentences(turn.text), min(_PIECE_CHARS, room // 3))
    )
    pieces = [(piece, length(piece)) for piece in cut]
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
