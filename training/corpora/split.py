"""Set examples aside for validation."""

import zlib
from collections.abc import Sequence
from typing import Protocol, TypeVar

_ONE_GROUP_IN = 40
_LARGEST_SHARE = 0.1


class _Grouped(Protocol):
    @property
    def group(self) -> str: ...


Example = TypeVar("Example", bound=_Grouped)


def split(examples: Sequence[Example]) -> tuple[list[Example], list[Example]]:
    """Training and validation examples. A group falls on the same side in every file and run."""
    training: list[Example] = []
    held_out: list[Example] = []
    for example in examples:
        is_held_out = zlib.crc32(example.group.encode()) % _ONE_GROUP_IN == 0
        (held_out if is_held_out else training).append(example)
    # A corpus of one or two personas could lose all or half of itself.
    if len(held_out) > _LARGEST_SHARE * len(examples):
        return list(examples), []
    return training, held_out
