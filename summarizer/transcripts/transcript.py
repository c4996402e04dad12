"""The form that every transcript and summarization corpus is read into."""

from dataclasses import dataclass

from gieok.summarizer.turn import Turn


@dataclass(frozen=True)
class Transcript:
    """One conversation. Only a corpus gives it more than turns."""

    turns: tuple[Turn, ...]
    id: str | None = None
    summaries: tuple[str, ...] = ()  # written by people, in the corpus's order
    type: str | None = None
    topic: str | None = None
