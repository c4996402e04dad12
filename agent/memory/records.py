"""What the parts of the memory hand to each other."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from enum import IntEnum
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gieok.agent.memory.dates import anchored
from gieok.summarizer.turn import Turn

Vectors = NDArray[np.float32]
Kind = Literal["turn", "summary"]
KINDS: tuple[Kind, ...] = ("turn", "summary")


@dataclass(frozen=True)
class Hit:
    """A memory: a turn, a passage of a long turn, or a summary."""

    id: int
    text: str
    speaker: str
    time: datetime
    sources: tuple[str, ...]  # ids of the turns that said it, the latest first
    kind: Kind
    score: float = 0.0  # from 0 to 1: its match, its neighbours' and the speaker and date asked for
    match: float = 0.0  # from 0 to 1: of its own text alone
    own: bool = True  # whether its speaker is the user
    replaced_by: int | None = None  # the id of the later memory that made it history

    @property
    def dated_text(self) -> str:
        """The text, with a date in place of "yesterday" or "last Friday"."""
        return anchored(self.text, self.time.date())


class Stage(IntEnum):
    """How far the background work on a turn has come."""

    NEW = 0
    SUMMARIZED = 1
    COMPARED = 2  # with the user's other memories, for those that it replaces


class Entry(NamedTuple):
    """A memory's text, and all that a search derives from it."""

    text: str
    key: int  # repeats share it
    terms: str
    tells: int  # 0 where it only asks
    meant_day: int  # the day that a word such as "yesterday" in it means, or 0
    embedder: str = ""
    vector: bytes = b""


@dataclass(frozen=True)
class StoredTurn:
    """A turn with all that the store keeps about it."""

    turn: Turn
    own: bool
    memories: Sequence[tuple[Kind, str]]
    conversation: int | None = None  # 0 is the open one, and -1 the one before
    reply: str | None = None
    stage: Stage = Stage.NEW
    edited: bool = False
    # For a memory's position, the id of the turn and the position of the memory that replaced it.
    replaced_by: Mapping[int, tuple[str, int]] = field(default_factory=dict)


class Edition(NamedTuple):
    """A user's store between two deletions. What was derived from an older one is void."""

    user_id: int
    number: int


class Indexed(NamedTuple):
    """A memory as its index reads it."""

    id: int
    turn: int
    kind: Kind
    speaker: str
    own: int
    time: str
    key: int
    terms: str
    tells: int
    meant_day: int
    embedder: str
    vector: bytes


@dataclass(frozen=True)
class Pending:
    """A turn that awaits background work."""

    seq: int
    turn: Turn
    previous: str  # what another speaker said just before
    stage: Stage


@dataclass(frozen=True)
class Exchange:
    """A message of the open conversation, with the agent's reply."""

    id: str
    message: str
    reply: str
