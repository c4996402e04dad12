"""Chat exports, typed transcripts and summarization corpora, read into one form."""

from gieok.summarizer.transcripts.reader import parse_transcripts, read_transcripts
from gieok.summarizer.transcripts.transcript import Transcript

__all__ = ["Transcript", "parse_transcripts", "read_transcripts"]
