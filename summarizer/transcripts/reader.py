"""Choose the parser by a file's content: its name says little, and piped text has none."""

import re
import unicodedata
from dataclasses import replace
from pathlib import Path

from gieok.summarizer.errors import InputError
from gieok.summarizer.files import check_size, parsing, reading
from gieok.summarizer.transcripts import kakaotalk, whatsapp
from gieok.summarizer.transcripts.documents import is_document, parse_document
from gieok.summarizer.transcripts.draft import Draft
from gieok.summarizer.transcripts.exports import start_of
from gieok.summarizer.transcripts.records import parse_csv, parse_json
from gieok.summarizer.transcripts.times import read_times
from gieok.summarizer.transcripts.transcript import Transcript
from gieok.summarizer.transcripts.typed import parse_typed
from gieok.summarizer.turn import Turn

_KIND = "a transcript"
_JSON = re.compile(r'\s*+(?:\{|\[\s*+[\[\]{"])')  # a chat can open with "[10:02]"
_MARKDOWN_FENCE = re.compile(r"```\w*\n(.*)```", re.DOTALL)
_EXPORTS = {
    kakaotalk.PHONE: kakaotalk.parse_phone,
    kakaotalk.WINDOWS: kakaotalk.parse_windows,
    whatsapp.ANDROID: whatsapp.parse_whatsapp,
    whatsapp.IOS: whatsapp.parse_whatsapp,
}


def read_transcripts(
    path: str | Path, *, day_first: bool | None = None, need_times: bool = True
) -> list[Transcript]:
    """Read a chat or a document, which is one transcript, or a corpus, which is many.

    `day_first` says how to read 01/02/24 where the file does not show it. Without `need_times`,
    an ambiguous or unreadable time is no error: all of the times are then None.
    """
    with reading(Path(path), _KIND) as text:
        return _transcripts(text, day_first, need_times)


def parse_transcripts(
    text: str, name: str = "the input", *, day_first: bool | None = None, need_times: bool = True
) -> list[Transcript]:
    """`read_transcripts` for text at hand. Errors call it `name`."""
    with parsing(name, _KIND):
        check_size(len(text))
        return _transcripts(text, day_first, need_times)


def _transcripts(text: str, day_first: bool | None, need_times: bool) -> list[Transcript]:
    drafts = _drafts(text)
    if not any(draft.messages for draft in drafts):
        raise InputError("it holds no message")
    stamps = (message.stamp for draft in drafts for message in draft.messages)
    try:
        times = read_times(stamps, day_first)
    except InputError:
        if need_times:
            raise
        times = {}
    return [
        replace(about, turns=tuple(Turn(m.speaker, m.text, times.get(m.stamp), m.id) for m in said))
        for said, about in drafts
    ]


def _drafts(text: str) -> list[Draft]:
    text = re.sub(r"\r\n?", "\n", text.lstrip("\ufeff"))
    if fenced := _MARKDOWN_FENCE.fullmatch(text.strip()):
        text = fenced[1]
    if _JSON.match(text):
        return parse_json(text)
    # Clocks hold no-break spaces, and a Mac can split Hangul into its letters.
    text = unicodedata.normalize("NFC", re.sub("[\xa0\u202f]", " ", text))
    text = "\n".join(line.rstrip(" ") for line in text.split("\n"))
    if (table := parse_csv(text)) is not None:
        return table
    # One export can quote another, so the format that opens first wins.
    starts = {form: start for form in _EXPORTS if (start := start_of(text, form)) is not None}
    if starts:
        opening = min(starts, key=starts.__getitem__)
        if messages := list(_EXPORTS[opening](text, opening)):
            return [Draft(messages)]
        # Those lines were all notices, or dated headings in a typed chat.
        text = "\n".join(line for line in text.split("\n") if not opening.match(line))
    return [Draft(parse_document(text) if is_document(text) else parse_typed(text))]
