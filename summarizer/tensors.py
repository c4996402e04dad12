"""Arguments as transformers' networks take them."""

from collections.abc import Callable, Iterable, Sequence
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


def calling(on_token: Callable[[], None] | None) -> Callable[..., bool]:
    """A stopping criterion that only calls `on_token`."""

    def step(*_: object, **__: object) -> bool:
        if on_token:
            on_token()
        return False

    return step
