"""What the search and the scoring need of an engine."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from gieok.agent.model.tree import Layout

Floats = NDArray[np.float32]


@dataclass(frozen=True)
class Traits:
    start_id: int | None
    window: int
    vocabulary: int
    has_head: bool  # whether its next-utterance head was trained


class Reading(NamedTuple):
    """A row for each node that was read."""

    hidden: Floats
    scores: Floats  # of the next-utterance head
    following: Floats | None = None  # the log-probabilities, where they came at little cost


class Cache(Protocol):
    """The keys and values of the nodes of one tree that have been read."""

    def read(self, layout: Layout) -> Reading:
        """Read the next nodes."""

    def taken(self, nodes: Sequence[int]) -> Self:
        """A cache of these nodes alone."""

    def rest(self) -> None:
        """No read is about to follow, so others need not wait for one."""


class Decoder(Protocol):
    @property
    def traits(self) -> Traits: ...

    def new_cache(self) -> Cache: ...

    def log_probabilities(self, hidden: Floats) -> Floats:
        """For each hidden state, a row that scores every token that could follow."""
