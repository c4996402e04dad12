"""The SimCLS ranker (Liu and Liu 2021): how close each candidate is to its conversation."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from gieok.summarizer.engine.bart_torch import TorchBart
from gieok.summarizer.methods.bart.codec import Codec
from gieok.summarizer.tensors import encoder_input


class Ranker:
    def __init__(self, name: str, codec: Codec) -> None:
        self._network, self._codec = TorchBart(name).network, codec

    @torch.inference_mode()
    def ranked(self, source: Sequence[int], texts: list[str]) -> list[str]:
        rows = [self._codec.encode(text)[: self._codec.window] for text in texts]
        [scores] = similarities(self._network, [source], [rows])
        return [texts[index] for index in scores.argsort(descending=True, stable=True)]


def similarities(
    network: Any, sources: Sequence[Sequence[int]], candidates: Sequence[Sequence[Sequence[int]]]
) -> Tensor:
    """A row of cosines for each source. Every source has the same number of candidates."""

    def embed(rows: Sequence[Sequence[int]]) -> Tensor:
        inputs = encoder_input(rows, network)
        hidden: Tensor = network.get_encoder()(**inputs).last_hidden_state
        return (hidden.float() * inputs["attention_mask"][..., None]).sum(1)

    vectors = embed([row for rows in candidates for row in rows])
    vectors = vectors.view(len(sources), -1, vectors.size(-1))
    return functional.cosine_similarity(embed(sources)[:, None], vectors, dim=-1)
