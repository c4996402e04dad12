"""Fine-tuning, plain or with R3F (Aghajanyan et al. 2021) or R-Drop (Liang et al. 2021)."""

from collections.abc import Sequence
from typing import Any

from torch import Tensor, nn
from torch.nn import functional

from gieok.training.objectives.seq2seq import TokenPair, force


def symmetric_kl(logits: Tensor, other_logits: Tensor) -> Tensor:
    """KL(p ‖ q) + KL(q ‖ p), as a mean over rows."""
    log_p, log_q = logits.log_softmax(-1), other_logits.log_softmax(-1)
    return ((log_p.exp() - log_q.exp()) * (log_p - log_q)).sum(-1).mean()


class Likelihood(nn.Module):
    def __init__(self, network: Any) -> None:
        super().__init__()
        self.network = network

    def forward(self, batch: Sequence[TokenPair]) -> dict[str, Tensor]:
        return {"likelihood": force(self.network, batch).likelihood_loss()}


class R3F(nn.Module):
    """Likelihood, plus the divergence that noise on the input embeddings causes."""

    def __init__(self, network: Any, weight: float = 1.0, noise: float = 1e-5) -> None:
        super().__init__()
        self.network, self.weight, self.noise = network, weight, noise

    def forward(self, batch: Sequence[TokenPair]) -> dict[str, Tensor]:
        noise = [0.0] * len(batch) + [self.noise] * len(batch)
        both = force(self.network, [*batch, *batch], noise)
        clean, noisy = both.logits.chunk(2)
        return {
            "likelihood": functional.cross_entropy(clean, both.labels[: len(clean)]),
            "r3f": self.weight * symmetric_kl(clean, noisy),
        }


class RDrop(nn.Module):
    """The likelihood of two passes that differ in their dropout, plus their divergence."""

    def __init__(self, network: Any, weight: float = 0.7) -> None:
        super().__init__()
        self.network, self.weight = network, weight

    def forward(self, batch: Sequence[TokenPair]) -> dict[str, Tensor]:
        both = force(self.network, [*batch, *batch])
        # The paper's loss, halved so that the likelihood is a mean.
        divergence = self.weight / 4 * symmetric_kl(*both.logits.chunk(2))
        return {"likelihood": both.likelihood_loss(), "r_drop": divergence}
