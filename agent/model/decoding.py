"""The settings of the search for a reply."""

import math
from dataclasses import dataclass

from gieok.summarizer.errors import InputError

_MOST_BEAMS = 32


@dataclass(frozen=True)
class Decoding:
    beams: int = 4
    ngram: int = 4  # the length in tokens of the copies to refuse; 0 allows all
    next_utterance_weight: float = 0.3  # more gives more persona and less variety
    max_tokens: int | None = None
    temperature: float | None = None  # for an endpoint: a local model does not sample

    def __post_init__(self) -> None:
        if not 1 <= self.beams <= _MOST_BEAMS:
            raise InputError(f"beams must be from 1 to {_MOST_BEAMS}, not {self.beams}")
        if self.ngram < 0 or not 0 <= self.next_utterance_weight < math.inf:
            raise InputError("ngram and next_utterance_weight must be finite and at least 0")
        if self.max_tokens is not None and self.max_tokens < 1:
            raise InputError(f"max_tokens must be at least 1, not {self.max_tokens}")

    def limit_within(self, longest: int) -> int:
        return min(self.max_tokens or longest, longest)
