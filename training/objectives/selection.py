"""Choose sentences by ROUGE: an extractor's labels, and the sentences to take out as gaps."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

from gieok.training.evaluation.rouge import rouge_n, tokens

_MOST_LABELS = 3


def oracle(sentences: Sequence[str], summary: str) -> list[int]:
    """Add the sentence that raises ROUGE-1 plus ROUGE-2 the most, for as long as one raises it."""
    reference, *said = tokens(summary, *sentences)

    def score(chosen: list[int]) -> float:
        extract = _joined(said, chosen)
        return rouge_n(reference, extract, 1) + rouge_n(reference, extract, 2)

    chosen: list[int] = []
    while len(chosen) < min(_MOST_LABELS, len(said)):
        if score(more := _best_addition(chosen, len(said), score)) <= score(chosen):
            break
        chosen = more
    return chosen


def principal(sentences: Sequence[str], count: int, *, sequential: bool, once: bool) -> list[int]:
    """Those of the highest ROUGE-1 F1 against the rest. With `once`, a word counts once."""
    said = tokens(*sentences)

    def score(chosen: list[int]) -> float:
        rest = (index for index in range(len(said)) if index not in chosen)
        sides = map(partial(_joined, said), (rest, chosen))
        reference, gaps = (list(set(side)) if once else side for side in sides)
        return rouge_n(reference, gaps, 1)

    if not sequential:
        return sorted(sorted(range(len(said)), key=lambda index: -score([index]))[:count])
    chosen: list[int] = []
    for _ in range(count):
        chosen = _best_addition(chosen, len(said), score)
    return chosen


def _best_addition(chosen: list[int], total: int, score: Callable[[list[int]], float]) -> list[int]:
    return max((sorted([*chosen, i]) for i in range(total) if i not in chosen), key=score)


def _joined(said: Sequence[list[str]], indexes: Iterable[int]) -> list[str]:
    return [token for index in indexes for token in said[index]]
