"""Fine-tuning with R3F (Aghajanyan et al. 2021)."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

TokenPair = tuple[list[int], list[int]]  # source, target
_NO_LABEL = -100


def symmetric_kl(logits: Tensor, other_logits: Tensor) -> Tensor:
    """KL(p ‖ q) + KL(q ‖ p), as a mean over rows."""
    log_p, log_q = logits.log_softmax(-1), other_logits.log_softmax(-1)
    return ((log_p.exp() - log_q.exp()) * (log_p - log_q)).sum(-1).mean()


class R3F(nn.Module):
    """Likelihood, plus the divergence that noise on the input embeddings causes."""

    def __init__(self, network: Any, weight: float = 1.0, noise: float = 1e-5) -> None:
        super().__init__()
        self.network, self.weight, self.noise = network, weight, noise

    def forward(self, batch: Sequence[TokenPair]) -> dict[str, Tensor]:
        sources = self._pad([source for source, _ in batch], self.network.config.pad_token_id)
        mask = self._pad([[1] * len(source) for source, _ in batch], 0)
        labels = self._pad([target for _, target in batch], _NO_LABEL)
        labelled = labels != _NO_LABEL
        decoder_input = self.network.prepare_decoder_input_ids_from_labels(labels)

        def logits(embeddings: Tensor) -> Tensor:
            hidden = self.network.base_model(
                inputs_embeds=embeddings,
                attention_mask=mask,
                decoder_input_ids=decoder_input,
                use_cache=False,
            ).last_hidden_state
            scores: Tensor = self.network.lm_head(hidden[labelled]) + self.network.final_logits_bias
            return scores.float()

        # Half precision would round the noise away.
        embeddings = self.network.get_encoder().embed_tokens(sources).float()
        clean = logits(embeddings)
        noisy = logits(embeddings + self.noise * torch.randn_like(embeddings))
        return {
            "likelihood": functional.cross_entropy(clean, labels[labelled]),
            "r3f": self.weight * symmetric_kl(clean, noisy),
        }

    def _pad(self, rows: list[list[int]], value: int) -> Tensor:
        tensors = [torch.tensor(row, device=self.network.device) for row in rows]
        return pad_sequence(tensors, batch_first=True, padding_value=value)
