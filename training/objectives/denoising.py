"""Denoising (Lewis et al. 2020) on dialogues: restore the turns' words and their order."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from gieok.summarizer.codec import Codec
from gieok.summarizer.errors import InputError
from gieok.training.objectives.seq2seq import force

Turns = list[list[int]]
Noise = Callable[[list[int], int, np.random.Generator], list[int]]
_MASKED_SHARE = 0.3
_MEAN_SPAN = 3


def mask_tokens(turn: list[int], mask: int, rng: np.random.Generator) -> list[int]:
    return list(np.where(rng.random(len(turn)) < _MASKED_SHARE, mask, turn).tolist())


def infill_spans(turn: list[int], mask: int, rng: np.random.Generator) -> list[int]:
    """One mask stands for each span, of a Poisson length that may be zero."""
    chance = _MASKED_SHARE / (_MASKED_SHARE + _MEAN_SPAN * (1 - _MASKED_SHARE))
    noisy, position = [], 0
    while position < len(turn):
        starts_span = rng.random() < chance
        noisy.append(mask if starts_span else turn[position])
        position += int(rng.poisson(_MEAN_SPAN)) if starts_span else 1
    return noisy


class Denoising(nn.Module):
    def __init__(self, network: Any, codec: Codec, noise: Noise) -> None:
        super().__init__()
        self.network, self._codec, self._noise = network, codec, noise
        masks = [id_ for id_ in map(codec.tokenizer.token_to_id, ("<mask>", "[MASK]")) if id_]
        if not masks:
            raise InputError("denoising needs a tokenizer with the token <mask> or [MASK]")
        self._mask = masks[0]

    def forward(self, batch: Sequence[Turns]) -> dict[str, Tensor]:
        rng = np.random.default_rng(int(torch.randint(2**31, ())))  # the loop seeds torch
        pairs = [(self.corrupt(turns, rng), self._codec.join(turns)) for turns in batch]
        return {"denoising": force(self.network, pairs).likelihood_loss()}

    def corrupt(self, turns: Turns, rng: np.random.Generator) -> list[int]:
        shuffled = [turns[index] for index in rng.permutation(len(turns))]
        noisy = self._codec.join(self._noise(turn, self._mask, rng) for turn in shuffled)
        return noisy[: self._codec.window]
