"""PEGASUS's gap-sentence generation (Zhang et al. 2020): write the sentences taken out."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from gieok.summarizer.dialogue.script import split_line
from gieok.summarizer.methods.bart.codec import Codec
from gieok.summarizer.methods.writer import Lines
from gieok.training.objectives.denoising import batch_generator, special_id
from gieok.training.objectives.selection import principal
from gieok.training.objectives.seq2seq import TokenPair, force

_GAP_SHARE = 0.3
_TOKEN_SHARE, _MASKED, _SWAPPED = 0.15, 0.8, 0.1


@dataclass(frozen=True)
class Gaps:
    selection: str = "independent"  # or sequential, lead or random
    count_once: bool = False
    masked_tokens: bool = False

    def choose(self, sentences: Sequence[str], rng: np.random.Generator) -> list[int]:
        number = max(round(_GAP_SHARE * len(sentences)), 1)
        if self.selection == "lead":
            return list(range(number))
        if self.selection == "random":
            return sorted(rng.permutation(len(sentences))[:number].tolist())
        sequential = self.selection == "sequential"
        return principal(sentences, number, sequential=sequential, once=self.count_once)


class GapSentences(nn.Module):
    def __init__(self, network: Any, codec: Codec, gaps: Gaps) -> None:
        super().__init__()
        self.network, self._codec, self._gaps = network, codec, gaps
        self._gap = special_id(codec, "<mask>", "[MASK]")
        # The paper has two masks. A BART has one, and little use for its unknown token.
        self._mask = special_id(codec, "<unk>", "[UNK]") if gaps.masked_tokens else None
        self._special = [*codec.tokenizer.get_added_tokens_decoder(), *codec.join([[], []])]

    def forward(self, batch: Sequence[Lines]) -> dict[str, Tensor]:
        rng = batch_generator()
        pairs = [self.take_out(lines, rng) for lines in batch]
        if self._mask is None:
            return {"gap_sentences": force(self.network, pairs).likelihood_loss()}
        masked = [self.mask_tokens(source, rng) for source, _ in pairs]
        noisy = [(source, gaps) for (source, _), (_, gaps) in zip(masked, pairs, strict=True)]
        forced = force(self.network, noisy)
        places = [(row, column) for row, (_, columns) in enumerate(masked) for column in columns]
        at = torch.tensor(places, dtype=torch.long).view(-1, 2)
        logits = self.network.lm_head(forced.encoded[at[:, 0], at[:, 1]]).float()
        labels = logits.new_tensor([pairs[row][0][column] for row, column in places]).long()
        summed = nn.functional.cross_entropy(logits, labels, reduction="sum")
        return {
            "gap_sentences": forced.likelihood_loss(),
            "masked_tokens": summed / max(len(places), 1),
        }

    def take_out(self, lines: Lines, rng: np.random.Generator) -> TokenPair:
        """A gap keeps its speaker's label."""
        codec, turns = self._codec, [*map(split_line, lines)]
        sentences = [sentence for _, said in turns for sentence in said]
        chosen, numbers = self._gaps.choose(sentences, rng), count()
        source = []
        for label, said in turns:
            source.append(codec.ids(label.strip()))
            for sentence in said:
                source[-1] += [self._gap] if next(numbers) in chosen else codec.ids(sentence)
        target = codec.encode(" ".join(sentences[index] for index in chosen))
        return codec.join(source)[: codec.window], target[: codec.window]

    def mask_tokens(self, ids: list[int], rng: np.random.Generator) -> tuple[list[int], list[int]]:
        """The ids with 15% picked to be masked, swapped or kept, and where those are."""
        picked = (rng.random(len(ids)) < _TOKEN_SHARE) & ~np.isin(ids, self._special)
        fate, others = (
            rng.random(len(ids)),
            rng.integers(self.network.config.vocab_size, size=len(ids)),
        )
        changed = np.select(
            [fate < _MASKED, fate < _MASKED + _SWAPPED], [np.array(self._mask), others], ids
        )
        return np.where(picked, changed, ids).tolist(), np.flatnonzero(picked).tolist()
