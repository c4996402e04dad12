"""A chat agent that keeps its persona and remembers each user."""

from importlib import import_module
from typing import TYPE_CHECKING

_HOMES = {
    "Agent": "agent.agent",
    "AsyncReplyStream": "agent.replies",
    "Decoding": "agent.model.decoding",
    "Endpoint": "agent.model.instruct.endpoint",
    "EndpointError": "summarizer.errors",
    "GieokError": "summarizer.errors",
    "Hit": "agent.memory.records",
    "InputError": "summarizer.errors",
    "Memory": "agent.memory.memory",
    "ModelError": "summarizer.errors",
    "Persona": "agent.personas.persona",
    "Reply": "agent.replies",
    "ReplyStream": "agent.replies",
    "StoreError": "summarizer.errors",
    "Turn": "summarizer.turn",
    "export_lines": "agent.memory.exporting",
    "read_import": "agent.memory.importing",
    "read_persona": "agent.personas.persona",
}

if TYPE_CHECKING:
    from gieok.agent.agent import Agent as Agent
    from gieok.agent.memory.exporting import export_lines as export_lines
    from gieok.agent.memory.importing import read_import as read_import
    from gieok.agent.memory.memory import Memory as Memory
    from gieok.agent.memory.records import Hit as Hit
    from gieok.agent.model.decoding import Decoding as Decoding
    from gieok.agent.model.instruct.endpoint import Endpoint as Endpoint
    from gieok.agent.personas.persona import Persona as Persona
    from gieok.agent.personas.persona import read_persona as read_persona
    from gieok.agent.replies import AsyncReplyStream as AsyncReplyStream
    from gieok.agent.replies import Reply as Reply
    from gieok.agent.replies import ReplyStream as ReplyStream
    from gieok.summarizer.errors import EndpointError as EndpointError
    from gieok.summarizer.errors import GieokError as GieokError
    from gieok.summarizer.errors import InputError as InputError
    from gieok.summarizer.errors import ModelError as ModelError
    from gieok.summarizer.errors import StoreError as StoreError
    from gieok.summarizer.turn import Turn as Turn
else:
    __all__ = list(_HOMES)

    def __getattr__(name: str) -> object:
        """Import at first use: `gieok --help` passes through this package, and must be instant."""
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"gieok.{_HOMES[name]}"), name)
