"""BM25 over a list of texts that only grows."""

import math
from collections import Counter, defaultdict

import numpy as np

from gieok.agent.memory.records import Vectors
from gieok.summarizer.text import terms

_SATURATION = 1.2  # k1
_LENGTH_WEIGHT = 0.4  # b; low, as a longer message tends to say more, not to pad


class KeywordIndex:
    def __init__(self) -> None:
        self._postings: dict[str, list[tuple[int, int]]] = defaultdict(list)
        self._lengths: list[int] = []

    def add(self, text: str) -> None:
        found = terms(text)
        for term, count in Counter(found).items():
            self._postings[term].append((len(self._lengths), count))
        self._lengths.append(len(found))

    def scores(self, query: str) -> Vectors:
        """Each text's BM25 as a share of what a text with all the query's terms would get."""
        lengths = np.array(self._lengths)
        damping = _SATURATION * (1 + _LENGTH_WEIGHT * (lengths / (lengths.mean() or 1) - 1))
        scores, whole = np.zeros(len(lengths), np.float32), 0.0
        for term in dict.fromkeys(terms(query)):
            postings = self._postings.get(term, [])
            # An unseen term weighs as one seen once, or it would drown the rest in a small store.
            holders = max(len(postings), 1)
            rarity = math.log(1 + (len(lengths) - holders + 0.5) / (holders + 0.5))
            whole += rarity
            if postings:
                rows, counts = np.array(postings).T
                scores[rows] += rarity * counts * (_SATURATION + 1) / (counts + damping[rows])
        return (scores / np.float32(whole or 1)).clip(max=1)
