"""Conversations in, summaries and facts out. Usable without the agent."""

from gieok.summarizer.dialogue.summarizer import Summarizer
from gieok.summarizer.errors import GieokError, InputError, ModelError
from gieok.summarizer.facts.writer import Fact, FactWriter
from gieok.summarizer.turn import Turn

__all__ = ["Fact", "FactWriter", "GieokError", "InputError", "ModelError", "Summarizer", "Turn"]
