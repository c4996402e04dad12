"""Self-critical reinforcement learning (Rennie et al. 2017; Paulus et al. 2018) on ROUGE-L."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from gieok.summarizer.methods.bart.codec import Codec
from gieok.summarizer.tensors import encoder_input
from gieok.training.evaluation.rouge import rouge_l
from gieok.training.objectives.seq2seq import Forced, TokenPair, force


def policy_loss(samples: Forced, greedy_rewards: Tensor, sampled_rewards: Tensor) -> Tensor:
    """(greedy reward - sampled reward) x log p(sample), as a mean over the samples."""
    log_probabilities = -functional.cross_entropy(samples.logits, samples.labels, reduction="none")
    shortfalls = (greedy_rewards - sampled_rewards)[samples.rows]
    return (shortfalls * log_probabilities).sum() / len(sampled_rewards)


class SelfCritical(nn.Module):
    """The likelihood loss keeps the language fluent, which the reward alone would not."""

    def __init__(self, network: Any, codec: Codec, weight: float) -> None:
        super().__init__()
        self.network, self._codec, self._weight = network, codec, weight

    def forward(self, batch: Sequence[TokenPair]) -> dict[str, Tensor]:
        self.network.eval()  # under dropout, the scored policy would not be the sampled one
        sources = [source for source, _ in batch]
        written = self._write(sources, max(len(target) for _, target in batch) * 3 // 2)
        texts = self._codec.decode([*written, *(target for _, target in batch)])
        references = texts[len(written) :] * 2
        rewards = [rouge_l(*pair) for pair in zip(references, texts, strict=False)]
        greedy, sampled = torch.tensor(rewards, device=self.network.device).chunk(2)
        samples = force(self.network, list(zip(sources, written[len(batch) :], strict=True)))
        return {
            "likelihood": (1 - self._weight) * force(self.network, batch).likelihood_loss(),
            "policy": self._weight * policy_loss(samples, greedy, sampled),
            # It has no gradient, and shows in the log what the stage is for.
            "missed_reward": 1 - sampled.mean(),
        }

    def _write(self, sources: list[list[int]], longest: int) -> list[list[int]]:
        """A greedy summary of each source, then a sampled one of each, from the same passes."""

        def greedy_first(_: Tensor, scores: Tensor) -> Tensor:
            first = scores[: len(sources)]
            first.masked_fill_(first < first.amax(1, keepdim=True), -torch.inf)
            return scores

        rows = self.network.generate(
            **encoder_input(sources * 2, self.network),
            do_sample=True,
            top_k=0,
            num_beams=1,
            early_stopping=False,
            no_repeat_ngram_size=0,
            forced_eos_token_id=None,
            max_length=min(longest, self._codec.window),
            logits_processor=[greedy_first],
        )
        end = self.network.config.eos_token_id
        return [row[: row.index(end) + 1] if end in row else row for row in rows[:, 1:].tolist()]
