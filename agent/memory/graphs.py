"""The memory's encoders, as recipes for the engine."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn
from transformers import AutoModel, AutoModelForSequenceClassification

from gieok.summarizer.hub import optional_json
from gieok.summarizer.pretrained import load_tuned

Graphs = dict[str, tuple[nn.Module, tuple[Tensor, ...]]]


class _Encoder(nn.Module):
    def __init__(self, network: Any, read: Callable[[Any, Tensor], Tensor]) -> None:
        super().__init__()
        self.network, self._read = network, read

    def forward(self, ids: Tensor, mask: Tensor) -> tuple[Tensor]:
        return (self._read(self.network(input_ids=ids, attention_mask=mask), mask),)

    def graphs(self) -> Graphs:
        mask = torch.tensor([[1] * 5, [1, 1, 1, 0, 0]])
        return {"encode": (self, (mask * 3, mask))}


def embedder(name: str) -> Graphs:
    """A unit vector for each text: its first token's, if the model says so, or the mean."""
    by_first = optional_json(name, "1_Pooling/config.json").get("pooling_mode_cls_token")

    def pooled(output: Any, mask: Tensor) -> Tensor:
        hidden = output.last_hidden_state
        return nn.functional.normalize(
            hidden[:, 0] if by_first else (hidden * mask[..., None]).sum(1)
        )

    return _Encoder(load_tuned(AutoModel, name)[0], pooled).graphs()


def classifier(name: str) -> Graphs:
    """One logit for each pair of texts."""
    network, _ = load_tuned(AutoModelForSequenceClassification, name)
    return _Encoder(network, lambda output, _: output.logits[:, 0]).graphs()
