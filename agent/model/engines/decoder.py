"""What the search and the scoring need of an engine."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol, Self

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


class Cache(Protocol):
    """The keys and values of the nodes of one tree that have been read."""

    def read(self, layout: Layout) -> tuple[Floats, Floats]:
        """Read the next nodes. Returns the hidden state and the next-utterance score of each."""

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
