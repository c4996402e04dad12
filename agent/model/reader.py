"""Run the network over a growing tree, each node once."""

from collections.abc import Sequence

import torch
from torch import Tensor
from transformers import DynamicCache

from gieok.agent.model.network import ChatNetwork
from gieok.agent.model.tree import TokenTree


class TreeReader:
    """Beams and candidates are branches of one tree, so the cache is never copied or reordered."""

    def __init__(self, network: ChatNetwork, persona: Sequence[str]) -> None:
        self._network = network
        self.tree = TokenTree(network.prompts.persona(persona))
        self._cache = DynamicCache()
        self._hidden: list[Tensor] = []

    @torch.inference_mode()
    def log_probabilities(self, nodes: Sequence[int]) -> Tensor:
        """For each node, a row that scores every token that could follow it."""
        return self._network.log_probabilities(self._read(nodes)).cpu()

    @torch.inference_mode()
    def next_utterance_scores(self, nodes: Sequence[int]) -> list[float]:
        return list(self._network.next_utterance_scores(self._read(nodes)).tolist())

    def truncate(self, size: int) -> None:
        """Drop branches that are done with, so that later ones need not attend past them."""
        self.tree.truncate(size)
        if len(self._hidden) > size:
            self._cache.crop(size - len(self._hidden))
            del self._hidden[size:]

    def _read(self, nodes: Sequence[int]) -> Tensor:
        if max(nodes) >= len(self._hidden):
            unread = self.tree.layout(len(self._hidden))
            self._hidden += self._network([unread], self._cache)[0].unbind()
        return torch.stack([self._hidden[node] for node in nodes])
