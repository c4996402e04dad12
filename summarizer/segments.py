"""Cut text into words, marks and Korean morphemes, so that it can be put together again."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

from gieok.summarizer.korean import morphemes
from gieok.summarizer.text import has_hangul

SPACE = "\u2581"
_WORD_OR_MARK = re.compile(r"['\u2019]?\w+|\S")


def segments(text: str) -> Iterator[str]:
    """Each starts with SPACE where a space comes before it."""
    text, position = unicodedata.normalize("NFC", text), 0
    for segment in morphemes(text) if has_hangul(text) else _WORD_OR_MARK.findall(text):
        start = text.find(segment, position)
        yield segment if 0 < start == position else SPACE + segment
        position = start + len(segment)


def joined(parts: Iterable[str]) -> str:
    return "".join(parts).replace(SPACE, " ").strip()
