"""What the methods' runs share: from a corpus to batches, and the record beside the weights."""

import random
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from torch import nn

from gieok.summarizer.errors import InputError
from gieok.summarizer.methods.weights import save_method
from gieok.training.batching import batches
from gieok.training.corpora.split import split
from gieok.training.loop import Schedule, train
from gieok.training.summarizer.examples import Corpus, Example

_VALIDATION_BATCHES = 4
Encoded = TypeVar("Encoded")


@dataclass(frozen=True)
class Run:
    method: str
    corpus: Corpus
    output: Path
    schedule: Schedule

    def summarized(self) -> list[Example]:
        if not self.corpus.summarized:
            raise InputError("the files hold no summary to train on")
        return self.corpus.summarized

    def fit(
        self,
        objective: nn.Module,
        examples: Sequence[Example],
        encode: Callable[[Sequence[Example]], Sequence[Encoded]],
        size: Callable[[Encoded], int],
        save: Callable[[Path], None],
        settings: dict[str, Any],
        apart: tuple[nn.Module, Schedule] | None = None,
    ) -> None:
        """`save` writes the weights, and `settings` are what it takes to load them."""
        schedule, rng = self.schedule, random.Random(self.schedule.seed)
        mixed = list(examples)
        rng.shuffle(mixed)
        training, held_out = split(mixed)

        def export(folder: Path) -> None:
            save(folder)
            save_method(folder, self.method, **settings)
            if self.corpus.style:
                self.corpus.style.save(folder)

        if not (prepared := batches(encode(training), schedule.batch_size, size, rng)):
            raise InputError("no example fits the model: each is too long, or too short")
        few = encode(held_out[: _VALIDATION_BATCHES * schedule.batch_size])
        validation = batches(few, schedule.batch_size, size, rng)
        train(objective, prepared, validation, schedule, self.output, export, apart)


def fitting(encoded: Sequence[Encoded], fits: Callable[[Encoded], bool]) -> list[Encoded]:
    """One that does not fit is left out: cut short, its summary would teach invention."""
    kept = list(filter(fits, encoded))
    if left_out := len(encoded) - len(kept):
        print(f"left out as longer than the window: {left_out}", file=sys.stderr)
    return kept


def total_length(parts: Sequence[Sequence[object]]) -> int:
    return sum(map(len, parts))
