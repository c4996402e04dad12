"""Turns in, the facts that they reveal out. Usable without the agent."""

from gieok.summarizer.errors import GieokError, InputError, ModelError
from gieok.summarizer.summarizer import Summarizer, Summary
from gieok.summarizer.turn import Turn

__all__ = ["GieokError", "InputError", "ModelError", "Summarizer", "Summary", "Turn"]
