"""The keys and values that the int8 graph reads: one tree's, or several trees' side by side."""

import math
from collections.abc import Sequence
from weakref import WeakValueDictionary

import numpy as np

from gieok.agent.model.engines.decoder import Floats

# A pass of another shape than the last takes half as long again, so sizes go up in steps.
_ROOM_STEP = 64
LARGEST_ROOM = 768  # of a row; a longer tree has its passes to itself
_HEADROOM = 48  # so that most replies stay in the room that their prompt made


class Past:
    def __init__(self, array: Floats) -> None:
        """Its axes are layers' keys and values, one row, heads, nodes and width."""
        self.array, self.size = array, array.shape[3]

    def append(self, new: Floats) -> None:
        count = new.shape[2]
        if self.size + count > self.array.shape[3]:
            self.move_to(_blank(self.array, self.size + count + _HEADROOM))
        self.array[:, 0, :, self.size : self.size + count] = new
        self.size += count

    def move_to(self, array: Floats) -> None:
        array[..., : self.size, :] = self.array[..., : self.size, :]
        self.array = array


class Rows:
    """One array that the pasts of a shared pass live in, so that a step copies none of them."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._array: Floats | None = None
        self._seated: WeakValueDictionary[int, Past] = WeakValueDictionary()

    def seat(self, pasts: Sequence[Past], more: int) -> tuple[Floats, list[Past]]:
        """Move them to the first rows. Returns those rows, and the pasts in the rows' order."""
        room = _room_for(max(past.size for past in pasts) + more)
        if self._array is None:
            layers, _, heads, _, width = pasts[0].array.shape
            # Pages that are never written take no RAM.
            space = np.zeros(layers * self._most * heads * LARGEST_ROOM * width, np.float32)
            self._array = space[:0].reshape(layers, self._most, heads, 0, width)
        for row, past in list(self._seated.items()):
            if past.array.base is not self._array.base:  # it has outgrown its row
                del self._seated[row]
            elif past not in pasts:
                del self._seated[row]
                past.move_to(_blank(past.array, past.size))
        if not room <= self._array.shape[3] <= room + _ROOM_STEP:
            self._array = _with_room(self._array, room)
            for row, past in self._seated.items():
                past.array = self._array[:, row : row + 1]
        for row in range(len(pasts), self._most):
            self._seated.pop(row, None)
        standing = [past for past in pasts if past not in self._seated.values()]
        for row in range(len(pasts)):
            if row not in self._seated:
                self._seated[row] = past = standing.pop()
                past.move_to(self._array[:, row : row + 1])
        return self._array[:, : len(pasts)], [self._seated[row] for row in range(len(pasts))]

    def free_if_empty(self) -> None:
        if not self._seated:
            self._array = None


def _with_room(array: Floats, room: int) -> Floats:
    """Change the room in place, a layer at a time, as a second array would double the RAM."""
    assert array.base is not None
    shape = (*array.shape[:3], room, array.shape[4])
    changed = array.base[: math.prod(shape)].reshape(shape)
    kept = np.s_[..., : min(room, array.shape[3]), :]
    for layer in range(len(array))[:: -1 if room > array.shape[3] else 1]:
        changed[layer][kept] = array[layer][kept]
    return changed


def _room_for(size: int) -> int:
    return size + -size % _ROOM_STEP


def _blank(like: Floats, size: int) -> Floats:
    layers, _, heads, _, width = like.shape
    return np.zeros((layers, 1, heads, _room_for(size), width), np.float32)
