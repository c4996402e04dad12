"""Derive from a memory's text what a search needs."""

import hashlib
import re
from collections.abc import Sequence

import numpy as np

from gieok.agent.memory.dates import anchored, meant_day
from gieok.agent.memory.models import shared_embedder
from gieok.agent.memory.records import Entry, Vectors
from gieok.summarizer.text import passages, sentences, statements, terms
from gieok.summarizer.turn import Turn

VECTOR_TYPE = "<f2"
_ANALYSIS = 2  # raise it when `described` changes, and every store derives its entries anew
_PASSAGE_CHARS = 400  # about what one memory may take of a prompt
_FEWEST_WORDS_TO_MERGE = 3  # "Yes." says something else each time
_SAME_WORDS = {"i'm": "i am", "im": "i am", "i've": "i have", "don't": "do not", "named": "called"}
_FILLERS = frozenset({"oh", "btw", "really", "actually", "still"})
_END_MARKS = re.compile(r"[.,!]+(?= |$)")


def passages_of(text: str) -> list[str]:
    return passages(sentences(text), _PASSAGE_CHARS)


def described(text: str, turn: Turn) -> Entry:
    """An entry that still lacks its vector."""
    assert turn.time is not None
    day = turn.time.date()
    meant = meant_day(text, day)
    plain = (anchored(text, day) if meant else text).casefold().replace("\u2019", "'")
    said = [_SAME_WORDS.get(w, w) for w in _END_MARKS.sub("", plain).split() if w not in _FILLERS]
    is_short = len(" ".join(said).split()) < _FEWEST_WORDS_TO_MERGE
    identity = repr((turn.speaker.casefold(), " ".join(said), turn.id if is_short else ""))
    key = int.from_bytes(hashlib.blake2b(identity.encode(), digest_size=8).digest()) >> 1
    return Entry(text, key, " ".join(terms(text)), int(bool(statements(text))), meant)


class Indexer:
    def __init__(self, embedder: str) -> None:
        self._embedder = embedder

    @property
    def label(self) -> str:
        """Entries with another label are out of date."""
        return f"{shared_embedder(self._embedder).fingerprint}.{_ANALYSIS}"

    def vector(self, text: str) -> Vectors:
        vector: Vectors = shared_embedder(self._embedder)([text])[0]
        return vector

    def entries(self, memories: Sequence[tuple[str, Turn]]) -> list[Entry]:
        if not memories:
            return []
        distinct = list(dict.fromkeys(text for text, _ in memories))
        vectors = shared_embedder(self._embedder)(distinct).astype(VECTOR_TYPE)
        blobs, label = (
            dict(zip(distinct, map(np.ndarray.tobytes, vectors), strict=True)),
            self.label,
        )
        return [
            described(text, turn)._replace(embedder=label, vector=blobs[text])
            for text, turn in memories
        ]
