"""Choose the sentences that belong in a summary."""

from collections.abc import Sequence

import numpy as np

from gieok.summarizer.engine.graphs import load_graphs, torch_graphs
from gieok.summarizer.hub import base_of
from gieok.summarizer.methods.bertsum.inputs import Inputs
from gieok.summarizer.text import words

_RECIPE = "gieok.summarizer.methods.bertsum.network:graphs"


class Extractor:
    def __init__(self, name: str, *, full_precision: bool = False) -> None:
        self._score = (torch_graphs if full_precision else load_graphs)(_RECIPE, name)["score"]
        self._inputs = Inputs(base_of(name))

    def chances(self, sentences: Sequence[str], context: str = "") -> list[float]:
        """For each sentence, the probability that it belongs."""
        return [
            chance
            for window in self._inputs.windows(sentences, context)
            for chance in self._score(*(np.array(row, np.int64) for row in window))[0].tolist()
        ]


def choose(sentences: Sequence[str], chances: Sequence[float], most: int) -> list[int]:
    """The likeliest, in their own order. Trigram blocking skips one that repeats another."""
    chosen: list[int] = []
    seen: set[tuple[str, ...]] = set()
    for index in sorted(range(len(sentences)), key=lambda index: -chances[index]):
        said = words(sentences[index])
        trigrams = {tuple(said[start : start + 3]) for start in range(max(len(said) - 2, 1))}
        if len(chosen) < most and seen.isdisjoint(trigrams):
            chosen.append(index)
            seen |= trigrams
    return sorted(chosen)
