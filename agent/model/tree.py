"""Many sequences packed into one, with each shared prefix stored once.

A token sees its ancestors alone, and its position is its depth. Persona sentences are sibling
branches, so they share positions, cannot see each other and have no order. All else grows from
`ROOT`, which sees the whole persona.
"""

from collections.abc import Sequence
from dataclasses import dataclass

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


class TokenTree:
    def __init__(self, persona: Sequence[Sequence[Token]]) -> None:
        self.tokens: list[Token] = []
        self.positions: list[int] = []
        self._children: dict[tuple[int, Token], int] = {}  # in the order of the nodes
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
            node = self._children.setdefault((parent, token), len(self))
            if node == len(self):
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

    def truncate(self, size: int) -> None:
        """Drop the nodes that were added since the tree had this size."""
        del self.tokens[size:], self.positions[size:]
        while len(self._children) > size:
            self._children.popitem()

    def visibility(self, start: int = 0) -> NDArray[np.bool_]:
        """For each node from `start` on, a row that marks the nodes it may attend to."""
        width = (len(self) + 7) // 8
        rows = b"".join(self._sees[n].to_bytes(width, "little") for n in range(start, len(self)))
        packed = np.frombuffer(rows, np.uint8).reshape(-1, width)
        return np.unpackbits(packed, axis=1, count=len(self), bitorder="little").astype(np.bool_)
