"""Many sequences packed into one, with each shared prefix stored once.

A token sees its ancestors alone, and its position is its depth. Persona sentences are sibling
branches, so they share positions, cannot see each other and have no order. All else grows from
`ROOT`, which sees the whole persona.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from gieok.agent.model.prompt import CLS, Token

ROOT = -1
_NOTHING = -2


@dataclass(frozen=True)
class Candidate:
    """Where a reply sits in a tree."""

    predictors: list[int]  # the nodes whose outputs predict `targets`
    targets: list[int]  # the reply's token ids, then the end marker
    cls: int


@dataclass(frozen=True)
class Layout:
    """Part of a tree, as the network reads it."""

    start: int  # how many nodes come before it
    nodes: NDArray[np.int64]  # for each node: token id, state, position
    sees: NDArray[np.uint8]  # for each node: the nodes that it may attend to, as bits


class TokenTree:
    def __init__(self, persona: Sequence[Sequence[Token]]) -> None:
        self.tokens: list[Token] = []
        self.positions: list[int] = []
        self._children: dict[tuple[int, Token], int] = {}
        self._sees = {_NOTHING: 0}  # each node's ancestors and itself, as a set of bits
        self._next_position = {_NOTHING: 0}
        for sentence in persona:
            self.add(sentence, _NOTHING)
        self._sees[ROOT] = (1 << len(self)) - 1
        self._next_position[ROOT] = max(self.positions) + 1

    def __len__(self) -> int:
        return len(self.tokens)

    def add(self, tokens: Sequence[Token], parent: int = ROOT) -> list[int]:
        """Grow a path below `parent`, reusing what is there. Returns the path's nodes."""
        path = []
        for token in tokens:
            size = len(self.tokens)
            node = self._children.setdefault((parent, token), size)
            if node == size:
                self.tokens.append(token)
                self.positions.append(self._next_position[parent])
                self._next_position[node] = self._next_position[parent] + 1
                self._sees[node] = self._sees[parent] | 1 << node
            path.append(node)
            parent = node
        return path

    def add_candidate(self, reply: Sequence[Token], parent: int, end_id: int) -> Candidate:
        *path, cls = self.add([*reply, CLS], parent)
        return Candidate([parent, *path], [*(token.id for token in reply), end_id], cls)

    def find(self, tokens: Sequence[Token]) -> list[int]:
        """The nodes of the longest start of `tokens` that is a path from the root."""
        path = [ROOT]
        for token in tokens:
            if (node := self._children.get((path[-1], token))) is None:
                break
            path.append(node)
        return path[1:]

    def layout(self, start: int = 0) -> Layout:
        """The nodes from `start` on."""
        tokens = np.fromiter(chain.from_iterable(self.tokens[start:]), np.int64).reshape(-1, 2)
        nodes = np.column_stack([tokens, self.positions[start:]])
        width = (len(self) + 7) // 8
        rows = b"".join(self._sees[n].to_bytes(width, "little") for n in range(start, len(self)))
        return Layout(start, nodes, np.frombuffer(rows, np.uint8).reshape(-1, width))


def stack(layouts: Sequence[Layout]) -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
    """Pad layouts with one start to one length: their nodes, and what each may attend to."""
    length = max(len(layout.nodes) for layout in layouts)
    size = layouts[0].start + length
    nodes = np.zeros((len(layouts), length, 3), np.int64)
    sees = np.zeros((len(layouts), length, (size + 7) // 8), np.uint8)
    sees[..., 0] = 1  # padding that saw nothing would divide by zero
    for row, layout in enumerate(layouts):
        count, width = layout.sees.shape
        nodes[row, :count], sees[row, :count, :width] = layout.nodes, layout.sees
    return nodes, np.unpackbits(sees, axis=-1, count=size, bitorder="little").view(np.bool_)
