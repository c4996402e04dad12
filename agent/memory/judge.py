"""A small model that tells whether a text states a fact, answers a question or replaces a fact."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from gieok.agent.memory.encoder import Encoder
from gieok.agent.memory.records import Vectors

SHIPPED = Path(__file__).parent / "weights"
Pair = tuple[str, str]


def answer_pair(question: str, memory: str) -> Pair:
    return f"Question: {question}", memory


def fact_pair(text: str) -> Pair:
    return "Personal fact", text


def change_pair(earlier: str, later: str) -> Pair:
    return f"Before: {earlier}", f"Now: {later}"


class Judge:
    def __init__(self, name: str | None = None) -> None:
        self._encoder = Encoder(name or str(SHIPPED), "classifier")

    def answers(self, question: str, memories: Sequence[str]) -> Vectors:
        """For each memory, the probability that it answers the question."""
        return self._probabilities([answer_pair(question, memory) for memory in memories])

    def tell(self, texts: Sequence[str]) -> Vectors:
        """For each text, the probability that it tells something of its speaker's life."""
        return self._probabilities([*map(fact_pair, texts)])

    def replaces(self, pairs: Sequence[Pair]) -> Vectors:
        """For each earlier and later text, the probability that the later ends the earlier."""
        return self._probabilities([change_pair(*pair) for pair in pairs])

    def _probabilities(self, pairs: Sequence[Pair]) -> Vectors:
        chances: Vectors = 1 / (1 + np.exp(-self._encoder(pairs)))
        return chances
