"""Measure how many of the turns that answer a question a search finds."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

import numpy as np
from tqdm import tqdm

from gieok.agent import Memory
from gieok.agent.memory.models import shared_embedder
from gieok.agent.memory.search.keywords import KeywordIndex
from gieok.summarizer.text import terms
from gieok.training.corpora.locomo import Conversation, Question

DEPTH = 10


@dataclass(frozen=True)
class Retrieved:
    conversation: int
    category: int
    question: str
    recall: float
    bm25_recall: float
    dense_recall: float


def recall_of(question: Question, turn_ids: Iterable[object]) -> float:
    """The percentage of the evidence that is among the first ten distinct turns."""
    first = islice(dict.fromkeys(turn_ids), DEPTH)
    return 100 * len(question.evidence.intersection(first)) / len(question.evidence)


def retrieve(
    open_memory: Callable[[Path], Memory],
    conversations: Sequence[Conversation],
    embedder: str,
    *,
    summaries: bool,
) -> Iterator[Retrieved]:
    """The two baselines rank the same turns, each led by its speaker's name."""
    for number, conversation in enumerate(tqdm(conversations, "evaluating"), 1):
        ids = np.array([turn.id for turn in conversation.turns])
        texts = [f"{turn.speaker}: {turn.text}" for turn in conversation.turns]
        keywords, embed = KeywordIndex(), shared_embedder(embedder)
        keywords.extend([*map(terms, texts)])
        vectors = embed(texts)
        with TemporaryDirectory() as folder, open_memory(Path(folder, "memory.db")) as memory:
            memory.add(conversation.turns, user="user")
            if summaries:
                memory.summarize(user="user")
            for question in conversation.questions:
                hits = memory.search(question.text, user="user", k=DEPTH)
                baselines = (
                    keywords.scores(terms(question.text)),
                    vectors @ embed([question.text])[0],
                )
                yield Retrieved(
                    number,
                    question.category,
                    question.text,
                    recall_of(question, (source for hit in hits for source in hit.sources)),
                    *(recall_of(question, ids[np.argsort(-s, kind="stable")]) for s in baselines),
                )


def retrieval_report(results: Sequence[Retrieved]) -> dict[str, float]:
    report = {
        "recall_at_10": fmean(result.recall for result in results),
        "bm25_recall_at_10": fmean(result.bm25_recall for result in results),
        "dense_recall_at_10": fmean(result.dense_recall for result in results),
    }
    for group in ("category", "conversation"):
        for value in sorted({getattr(result, group) for result in results}):
            report[f"{group}_{value}"] = fmean(
                r.recall for r in results if getattr(r, group) == value
            )
    return report | {"examples": len(results)}
