"""Denoising (Lewis et al. 2020) on dialogues: restore the turns' words and their order."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from gieok.summarizer.errors import InputError
from gieok.summarizer.methods.bart.codec import Codec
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


def special_id(codec: Codec, *spellings: str) -> int:
    if not (found := [id_ for id_ in map(codec.tokenizer.token_to_id, spellings) if id_]):
        raise InputError(f"this stage needs a tokenizer with the token {' or '.join(spellings)}")
    return int(found[0])


def batch_generator() -> np.random.Generator:
    return np.random.default_rng(int(torch.randint(2**31, ())))  # the loop seeds torch


class Denoising(nn.Module):
    def __init__(self, network: Any, codec: Codec, noise: Noise) -> None:
        super().__init__()
        self.network, self._codec, self._noise = network, codec, noise
        self._mask = special_id(codec, "<mask>", "[MASK]")

    def forward(self, batch: Sequence[Turns]) -> dict[str, Tensor]:
        rng = batch_generator()
        pairs = [(self.corrupt(turns, rng), self._codec.join(turns)) for turns in batch]
        return {"denoising": force(self.network, pairs).likelihood_loss()}

    def corrupt(self, turns: Turns, rng: np.random.Generator) -> list[int]:
        shuffled = [turns[index] for index in rng.permutation(len(turns))]
        noisy = self._codec.join(self._noise(turn, self._mask, rng) for turn in shuffled)
        return noisy[: self._codec.window]
