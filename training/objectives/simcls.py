"""SimCLS's ranking loss (Liu and Liu 2021)."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from gieok.summarizer.methods.bart.ranker import similarities

Ranking = tuple[list[int], list[list[int]]]  # source; the reference, then candidates, best first
_MARGIN = 0.01


def ranking_loss(scores: Tensor, margin: float = _MARGIN) -> Tensor:
    """The reference must outscore each candidate, and candidate i a worse j by (j - i) margins."""
    reference, candidates = scores[:, :1], scores[:, 1:]
    ranks = torch.arange(candidates.size(1), device=scores.device)
    gaps = ranks - ranks[:, None]
    misordered = (candidates[:, None] - candidates[..., None] + gaps * margin).relu() * (gaps > 0)
    return (misordered.sum((1, 2)) + (candidates - reference).relu().sum(1)).mean()


class SimCLS(nn.Module):
    def __init__(self, network: Any) -> None:
        super().__init__()
        self.network = network
        network.get_decoder().requires_grad_(False)

    def forward(self, batch: Sequence[Ranking]) -> dict[str, Tensor]:
        self.network.eval()  # dropout moves a cosine by more than the margin
        sources, summaries = zip(*batch, strict=True)
        return {"ranking": ranking_loss(similarities(self.network, sources, summaries))}
