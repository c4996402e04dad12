"""Say yes or no to a pair of texts."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from gieok.summarizer.tensors import encoder_input


class PairLabels(nn.Module):
    def __init__(self, network: Any) -> None:
        super().__init__()
        self.network = network

    def forward(self, batch: Sequence[tuple[list[int], bool]]) -> dict[str, Tensor]:
        self.network.eval()  # on a CPU, dropout takes as long as the rest of the pass
        rows, labels = zip(*batch, strict=True)
        logits = self.network(**encoder_input(rows, self.network)).logits[:, 0].float()
        targets = torch.tensor(labels, dtype=logits.dtype, device=logits.device)
        return {"labels": nn.functional.binary_cross_entropy_with_logits(logits, targets)}
