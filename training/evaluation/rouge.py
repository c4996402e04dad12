"""ROUGE: on stemmed words in English, as `rouge-score` does, and on morphemes in Korean."""

from collections.abc import Sequence
from functools import lru_cache
from statistics import fmean
from types import SimpleNamespace

from nltk.stem.porter import PorterStemmer
from rouge_score import rouge_scorer, tokenize

from gieok.summarizer.korean import morphemes
from gieok.summarizer.text import has_hangul

KINDS = ("rouge1", "rouge2", "rougeL")
Score = tuple[float, float, float]  # precision, recall, F1
_STEMMER = SimpleNamespace(stem=lru_cache(maxsize=100_000)(PorterStemmer().stem))
_AS_GIVEN = SimpleNamespace(tokenize=list)
_ALL, _LONGEST = (rouge_scorer.RougeScorer(k, tokenizer=_AS_GIVEN) for k in (KINDS, KINDS[2:]))
_NGRAMS = {n: rouge_scorer.RougeScorer([f"rouge{n}"], tokenizer=_AS_GIVEN) for n in (1, 2)}


def tokens(*texts: str) -> list[list[str]]:
    """All are cut the same way. The library's own tokenizer drops all Hangul."""
    if any(map(has_hangul, texts)):
        return [*map(morphemes, texts)]
    return [tokenize.tokenize(text, _STEMMER) for text in texts]


def rouge_n(reference: Sequence[str], summary: Sequence[str], n: int) -> float:
    return float(_NGRAMS[n].score(reference, summary)[f"rouge{n}"].fmeasure)


def rouge(reference: Sequence[str], summary: Sequence[str]) -> dict[str, Score]:
    return dict(_ALL.score(reference, summary))


def rouge_l(reference: str, summary: str) -> float:
    """F1. Silence where the reference is silent scores 1."""
    if not reference and not summary:
        return 1.0
    return float(_LONGEST.score(*tokens(reference, summary))["rougeL"].fmeasure)


def rouge_report(pairs: Sequence[tuple[str, str]]) -> dict[str, float]:
    """Means from 0 to 100, over pairs of reference and summary."""
    scores = [rouge(*tokens(*pair)) for pair in pairs]
    return {
        kind + suffix: 100 * fmean(score[kind][part] for score in scores)
        for suffix, part in (("", 2), ("_precision", 0), ("_recall", 1))
        for kind in KINDS
    }
