"""BM25 over a list of texts that only grows."""

import math
from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from gieok.agent.memory.records import Vectors

_SATURATION = 1.2  # k1
_LENGTH_WEIGHT = 0.4  # b; low, as a longer message tends to say more, not to pad


class KeywordIndex:
    def __init__(self) -> None:
        # For each term, a text's row once for each use.
        self._postings: dict[str, array[int]] = defaultdict(lambda: array("i"))
        self.lengths = np.zeros(0, np.float32)
        self._mean_length = 1.0

    def extend(self, texts: Sequence[Sequence[str]]) -> None:
        for row, terms in enumerate(texts, len(self.lengths)):
            for term in terms:
                self._postings[term].append(row)
        self.lengths = np.append(self.lengths, np.array([*map(len, texts)], np.float32))
        self._mean_length = float(self.lengths.sum() / max(len(self.lengths), 1)) or 1.0

    def scores(self, terms: Iterable[str]) -> Vectors:
        """Each text's BM25 as a share of what a text with all the terms would get."""
        size = len(self.lengths)
        scores, whole = np.zeros(size, np.float32), 0.0
        for term in dict.fromkeys(terms):
            rows, counts = np.unique(
                np.array(self._postings.get(term, ()), "i"), return_counts=True
            )
            # An unseen term weighs as one seen once, or it would drown the rest in a small store.
            holders = max(len(rows), 1)
            rarity = math.log(1 + (size - holders + 0.5) / (holders + 0.5))
            whole += rarity
            excess = self.lengths[rows] / self._mean_length - 1
            damping = _SATURATION * (1 + _LENGTH_WEIGHT * excess)
            scores[rows] += rarity * counts * (_SATURATION + 1) / (counts + damping)
        scores /= whole or 1
        return scores
