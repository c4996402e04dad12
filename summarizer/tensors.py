"""Rows of token ids as a torch network takes them."""

from collections.abc import Iterable, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence


def pad(rows: Iterable[Sequence[int]], value: int, device: torch.device) -> Tensor:
    tensors = [torch.tensor(row) for row in rows]
    return pad_sequence(tensors, batch_first=True, padding_value=value).to(device)


def encoder_input(rows: Sequence[Sequence[int]], network: Any) -> dict[str, Tensor]:
    return {
        "input_ids": pad(rows, network.config.pad_token_id, network.device),
        "attention_mask": pad([[1] * len(row) for row in rows], 0, network.device),
    }
