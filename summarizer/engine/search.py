"""The settings of a BART's search, whichever engine runs it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol


@dataclass(frozen=True)
class Search:
    """The fields have transformers' names and meanings."""

    num_beams: int
    max_length: int
    min_length: int = 0
    length_penalty: float = 1.0
    no_repeat_ngram_size: int = 0
    forced_bos_token_id: int | None = None


class Generator(Protocol):
    tokens_at_once: int  # of the sources of all the beams of a batch

    def __call__(
        self, sources: Sequence[Sequence[int]], search: Search, on_token: Callable[[], None] | None
    ) -> list[list[int]]:
        """The ids of all the beams of each source in turn, the best first."""
