"""Run an encoder on texts, or on pairs of texts."""

from collections.abc import Iterator, Sequence
from typing import Literal

import numpy as np

from gieok.agent.memory.records import Vectors
from gieok.summarizer.engine.graphs import load_graphs
from gieok.summarizer.hub import base_of, fingerprint, shared_tokenizer

_TOKENS_AT_ONCE = 1024  # few, as a search waits for the batch before it
_MOST_PADDING = 48  # tokens, which cost about as much as another pass
_LENGTH_STEP = 8  # the engine is quicker on a shape that it has just seen


class Encoder:
    def __init__(self, name: str, kind: Literal["embedder", "classifier"]) -> None:
        self.fingerprint = fingerprint(name)
        self._graph = load_graphs(f"gieok.agent.memory.graphs:{kind}", name)["encode"]
        self._tokenizer = shared_tokenizer(base_of(name))

    def __call__(self, inputs: Sequence[str] | Sequence[tuple[str, str]]) -> Vectors:
        """A vector for each text, or a logit for each pair."""
        encodings = [
            self._tokenizer.encode(*((item,) if isinstance(item, str) else item)) for item in inputs
        ]
        longest_first = sorted(range(len(inputs)), key=lambda index: -len(encodings[index]))
        outputs = []
        for batch in _batches(longest_first, [*map(len, encodings)]):
            longest = len(encodings[batch[0]])
            arrays = np.zeros((2, len(batch), longest + -longest % _LENGTH_STEP), np.int64)
            for row, encoding in enumerate(encodings[index] for index in batch):
                arrays[:, row, : len(encoding)] = encoding.ids, encoding.attention_mask
            outputs.append(self._graph(*arrays)[0])
        if not outputs:
            return np.zeros(0, np.float32)
        return np.concatenate(outputs)[np.argsort(longest_first)]


def _batches(longest_first: Sequence[int], lengths: Sequence[int]) -> Iterator[list[int]]:
    batch: list[int] = []
    filled = 0
    for index in longest_first:
        size = (len(batch) + 1) * lengths[batch[0] if batch else index]
        if size > min(_TOKENS_AT_ONCE, filled + lengths[index] + _MOST_PADDING):
            yield batch
            batch, filled = [], 0
        batch.append(index)
        filled += lengths[index]
    if batch:
        yield batch
