"""What a format's parser gives. Times stay text until the whole file shows how to read them."""

from typing import NamedTuple

from gieok.summarizer.transcripts.transcript import Transcript

TITLE_LINES = 10  # more text than this above the first message is no title


class Message(NamedTuple):
    speaker: str
    text: str
    stamp: str = ""
    id: str | None = None


class Draft(NamedTuple):
    messages: list[Message]
    about: Transcript = Transcript(turns=())
