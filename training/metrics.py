"""ConvAI2's measures."""

import math
import string
from collections import Counter
from collections.abc import Sequence

_PUNCTUATION_TO_SPACE = str.maketrans(dict.fromkeys(string.punctuation, " "))
_ARTICLES = frozenset({"a", "an", "the"})


def word_f1(guess: str, truth: str) -> float:
    """Word overlap, from 0 to 1, without case, ASCII punctuation or articles."""
    guessed, true = _bag_of_words(guess), _bag_of_words(truth)
    shared = (guessed & true).total()
    return 2 * shared / (guessed.total() + true.total()) if shared else 0.0


def is_hit(ranks: Sequence[float]) -> bool:
    """Whether the first candidate, the true one, beats all others. A tie is a miss."""
    return all(ranks[0] > rank for rank in ranks[1:])


def perplexity(total_loss: float, units: int) -> float:
    return math.exp(total_loss / units)


def _bag_of_words(text: str) -> Counter[str]:
    words = text.lower().translate(_PUNCTUATION_TO_SPACE).split()
    return Counter(word for word in words if word not in _ARTICLES)
