"""ConvAI2's measures, and measures of variety."""

import math
import string
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from statistics import fmean

import numpy as np

from gieok.summarizer.korean import morphemes
from gieok.summarizer.text import has_hangul

_PUNCTUATION_TO_SPACE = str.maketrans(dict.fromkeys(string.punctuation, " "))
_ARTICLES = frozenset({"a", "an", "the"})
_COMMON_WORDS = 100


def word_f1(guess: str, truth: str) -> float:
    """Word overlap, from 0 to 1, without case, ASCII punctuation or articles."""
    guessed, true = Counter(_words(guess)), Counter(_words(truth))
    shared = (guessed & true).total()
    return 2 * shared / (guessed.total() + true.total()) if shared else 0.0


def best_constant_reply(truths: Sequence[str]) -> str:
    """The one reply with the highest mean F1 on `truths`, among their commonest words.

    At a given length, each word adds a share of F1 that the other words do not change, so the
    best reply of that length is the words with the largest shares.
    """
    # A word's second use in a reply counts as a word of its own.
    bags = [
        {(word, use) for word, count in Counter(_words(truth)).items() for use in range(count)}
        for truth in truths
    ]
    counts = Counter(item for bag in bags for item in sorted(bag))
    common = [item for item, _ in counts.most_common(_COMMON_WORDS)]
    holds = np.array([[item in bag for bag in bags] for item in common])
    lengths = np.array([len(bag) for bag in bags])
    best, best_total = [], 0.0
    for size in range(1, len(common) + 1):
        shares = holds @ (2 / (size + lengths))
        chosen = np.argsort(-shares, kind="stable")[:size]
        if shares[chosen].sum() > best_total:
            best, best_total = [common[index][0] for index in chosen], shares[chosen].sum()
    return " ".join(best)


def distinct_bigrams(replies: Sequence[str]) -> float:
    """The share of all the replies' word pairs that differ."""
    pairs = [pair for reply in replies for pair in pairwise(_words(reply))]
    return len(set(pairs)) / len(pairs) if pairs else 0.0


def repeated_share(dialogues: Sequence[Sequence[str]]) -> float:
    """The share of replies that have the words of an earlier reply of their dialogue."""
    distinct = sum(len({tuple(_words(reply)) for reply in replies}) for replies in dialogues)
    return 1 - distinct / sum(map(len, dialogues))


def is_hit(ranks: Sequence[float]) -> bool:
    """Whether the first candidate, the true one, beats all others. A tie is a miss."""
    return all(ranks[0] > rank for rank in ranks[1:])


def percent(values: Sequence[float | None]) -> float | None:
    """The mean of those that are known, from 0 to 100."""
    known = [value for value in values if value is not None]
    return 100 * fmean(known) if known else None


def perplexity(total_loss: float, units: int) -> float:
    return math.exp(total_loss / units)


def _words(text: str) -> list[str]:
    """In Korean, morphemes: a word carries its particles and endings, and would seldom match."""
    text = text.lower().translate(_PUNCTUATION_TO_SPACE)
    words = morphemes(text) if has_hangul(text) else text.split()
    return [word for word in words if word not in _ARTICLES]
