"""Group examples into batches of like length, to spend little on padding."""

import random
from collections.abc import Callable, Iterable
from typing import TypeVar

Example = TypeVar("Example")
# Sorted whole, a batch would hold one kind of example, and the copies of one example would meet.
_BATCHES_SORTED_TOGETHER = 32


def batches(
    examples: Iterable[Example], size: int, length: Callable[[Example], int], rng: random.Random
) -> list[list[Example]]:
    mixed = list(examples)
    rng.shuffle(mixed)
    pool = size * _BATCHES_SORTED_TOGETHER
    for start in range(0, len(mixed), pool):
        mixed[start : start + pool] = sorted(mixed[start : start + pool], key=length)
    return [mixed[start : start + size] for start in range(0, len(mixed), size)]
