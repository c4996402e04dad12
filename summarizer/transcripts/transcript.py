"""The form that every transcript and summarization corpus is read into."""

from dataclasses import dataclass

from gieok.summarizer.turn import Turn


@dataclass(frozen=True)
class Transcript:
    """A conversation, or a document whose paragraphs are turns with no speaker.

    Only a corpus gives it more than turns.
    """

    turns: tuple[Turn, ...]
    id: str | None = None
    summaries: tuple[str, ...] = ()  # written by people, in the corpus's order
    type: str | None = None
    topic: str | None = None
