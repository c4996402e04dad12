"""Prose with no speakers: a message for each paragraph."""

import re

from gieok.summarizer.text import one_line, sentences
from gieok.summarizer.transcripts.draft import Message
from gieok.summarizer.transcripts.typed import speaker_lines

_SENTENCE_END = re.compile(r"[^\W\d][.!?。][\"')\u201d\u2019]*(?:\s|$)")
# A table's header, JSON or markup: in a layout that we lack, they are refused, not misread.
_TABLE_HEADER = re.compile(r'(?:"?\w[\w ]{0,30}"?[,;|\t])+"?\w[\w ]{0,30}"?')
_MARKUP = re.compile(r'\s*(?:\{"|<[!?]|<html)')
_HEADING_OR_ITEM = re.compile(r"\s*(?:#{1,6}|[-*•]|\d{1,2}[.)])\s+")
_TITLE = re.compile(r"#+ |.{1,80}(?<![.!?])\n\n(?!.{1,40}:)")  # "Bees: a guide", set apart
_FEWEST_SENTENCES = 2
_LONGEST_TITLE = 400
_SENTENCES_FOR_A_LABEL = 4


def is_document(text: str) -> bool:
    """Whether it is prose, in which a few lines may open with a label as a chat's lines do."""
    lines = [line for line in text.splitlines() if line.strip()]
    if len(_SENTENCE_END.findall(text)) < _FEWEST_SENTENCES or _is_structured(lines):
        return False
    labels = speaker_lines(lines)
    names = {opening["name"].strip() for opening in labels.values()}
    if sum(map(len, lines[: min(labels, default=0)])) > max(_LONGEST_TITLE, len(text) / 4):
        return True  # as a chat, it would lose all that
    if 0 in labels and not _TITLE.match(text.lstrip()):
        return False
    if len(names) < len(labels) or any(number + 1 in labels for number in labels):
        return False
    return len(labels.keys() - {0}) * _SENTENCES_FOR_A_LABEL <= len(sentences(text))


def parse_document(text: str) -> list[Message]:
    """A line goes on in the next, unless a blank line, a heading or a list's item comes between."""
    paragraphs: list[list[str]] = [[]]
    for line in text.splitlines():
        mark = _HEADING_OR_ITEM.match(line)
        if mark or not line.strip():
            paragraphs.append([])
        paragraphs[-1].append(line[mark.end() :] if mark else line)
        if mark and "#" in mark[0]:
            paragraphs.append([])
    return [Message("", said) for lines in paragraphs if (said := one_line(" ".join(lines)))]


def _is_structured(lines: list[str]) -> bool:
    return bool(_TABLE_HEADER.fullmatch(lines[0]) or any(map(_MARKUP.match, lines)))
