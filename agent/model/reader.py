"""Run the network over a growing tree, each node once."""

from collections.abc import Sequence
from copy import copy
from typing import Self

import numpy as np

from gieok.agent.model.engines.decoder import Decoder, Floats
from gieok.agent.model.prompt import Token
from gieok.agent.model.tree import TokenTree


class TreeReader:
    """Beams and candidates are branches of one tree, so they share the cache of their prefix."""

    def __init__(self, decoder: Decoder, persona: Sequence[Sequence[Token]]) -> None:
        self._decoder, self.persona = decoder, persona
        self.tree = TokenTree(persona)
        self._cache = decoder.new_cache()
        self._hidden: list[Floats] = []
        self._scores: list[float] = []
        self._following: dict[int, Floats] = {}
        self._read([len(self.tree) - 1])
        self.rest()

    def log_probabilities(self, nodes: Sequence[int]) -> Floats:
        """For each node, a row that scores every token that could follow it."""
        self._read(nodes)
        if all(node in self._following for node in nodes):
            return np.stack([self._following[node] for node in nodes])
        return self._decoder.log_probabilities(np.stack([self._hidden[node] for node in nodes]))

    def next_utterance_scores(self, nodes: Sequence[int]) -> list[float]:
        self._read(nodes)
        return [self._scores[node] for node in nodes]

    def rest(self) -> None:
        self._cache.rest()

    def pruned(self, tokens: Sequence[Token]) -> Self:
        """A new reader, with the persona and as much of the start of `tokens` as was read here."""
        path = [node for node in self.tree.find(tokens) if node < len(self._hidden)]
        pruned = copy(self)
        pruned.tree = TokenTree(self.persona)
        kept = [*range(len(pruned.tree)), *path]
        pruned.tree.add(tokens[: len(path)])
        pruned._cache = self._cache.taken(kept)
        pruned._hidden = [self._hidden[node].copy() for node in kept]
        pruned._scores = [self._scores[node] for node in kept]
        pruned._following = {}
        return pruned

    def _read(self, nodes: Sequence[int]) -> None:
        if max(nodes) >= len(self._hidden):
            hidden, scores, following = self._cache.read(self.tree.layout(len(self._hidden)))
            self._following = dict(
                enumerate([] if following is None else following, len(self._hidden))
            )
            self._hidden += list(hidden)
            self._scores += scores.tolist()
