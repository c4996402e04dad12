"""What the parts of the memory hand to each other."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]


@dataclass(frozen=True)
class Hit:
    """A memory that a search found: a turn, a passage of a long turn, or a summary."""

    id: int
    text: str
    speaker: str
    time: datetime
    sources: tuple[str, ...]  # ids of turns
    kind: Literal["turn", "summary"]
    score: float = 0.0  # from 0 to 1


@dataclass(frozen=True)
class Embedded:
    """A memory's text with its vector, on its way into the store."""

    text: str
    embedder: str
    vector: Vectors


@dataclass(frozen=True)
class Unsummarized:
    seq: int
    text: str
    previous: str  # what another speaker said just before


@dataclass(frozen=True)
class Exchange:
    """A message of the open conversation, with the agent's reply."""

    id: str
    message: str
    reply: str
