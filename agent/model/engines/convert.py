"""Write the chat network as two graphs: its layers, with a cache outside them, and its output."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from transformers import AttentionInterface

from gieok.agent.model.engines.in_torch import TorchDecoder
from gieok.agent.model.engines.int8 import TRAITS_FILE
from gieok.agent.model.network import ChatNetwork
from gieok.summarizer.engine.convert_graphs import save_graph
from gieok.summarizer.errors import ModelError

_ATTENTION = "gieok_tree"


class _Layers(nn.Module):
    def __init__(self, network: ChatNetwork) -> None:
        super().__init__()
        self.network = network
        self._past: tuple[Tensor, ...] = ()
        self._new: list[Tensor] = []
        self._mask: Tensor | None = None

    def forward(self, nodes: Tensor, mask: Tensor, *past: Tensor) -> tuple[Tensor, ...]:
        """`past` has each layer's keys and values, and `mask` their columns and then the nodes'."""
        self._past, self._new, self._mask = past, [], None
        hidden = self.network.hidden_states(nodes, mask)
        return hidden, self.network.next_utterance_scores(hidden), torch.stack(self._new)

    def attend(
        self, _: Any, query: Tensor, key: Tensor, value: Tensor, mask: Tensor, **options: Any
    ) -> tuple[Tensor, None]:
        """The heads that share keys are read as one, as repeating the keys would copy them."""
        past = self._past[len(self._new) :] or (key[:, :, :0], value[:, :, :0])
        self._new += [key, value]
        rows, count, groups = query.size(0), query.size(2), int(key.size(1))
        heads, width = int(query.size(1)), int(query.size(3))
        if self._mask is None:
            self._mask = mask.repeat(1, 1, heads // groups, 1)
        # In this form OpenVINO fuses it into one step, and copies the keys only once.
        scaled = query * (options.get("scaling") or width**-0.5)
        keys, values = torch.cat([past[0], key], 2), torch.cat([past[1], value], 2)
        scores = scaled.reshape(rows, groups, -1, width) @ keys.transpose(2, 3)
        mixed = (scores + self._mask).softmax(-1) @ values
        return mixed.reshape(rows, heads, count, width).transpose(1, 2), None


class _Output(nn.Module):
    def __init__(self, network: ChatNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, hidden: Tensor) -> tuple[Tensor]:
        return (self.network.log_probabilities(hidden),)


@torch.no_grad()
def write(folder: Path, name: str) -> None:
    decoder = TorchDecoder(name, full_precision=True)
    network, layers = decoder.network, _Layers(decoder.network)
    nodes = torch.tensor([[[5 + n, n % 4, n] for n in range(7)]] * 2)
    mask = torch.full((2, 1, 7, 7), -1e9).triu(1)
    expected = network.hidden_states(nodes, mask)

    AttentionInterface.register(_ATTENTION, layers.attend)
    network.decoder.set_attn_implementation(_ATTENTION)
    *_, past = layers(nodes[:, :4], mask[..., :4, :4])
    example = (nodes[:, 4:], mask[..., 4:, :], *past)
    if not torch.allclose(layers(*example)[0], expected[:, 4:], rtol=1e-2, atol=1e-2):
        raise ModelError(f"{name} has an attention of its own, so it runs only in full precision")
    save_graph(layers, example, folder / "layers.xml")
    save_graph(_Output(network), (expected[0],), folder / "output.xml")
    count, _, groups, _, width = past.shape
    traits = asdict(decoder.traits) | {"cache_shape": [count, groups, width]}
    (folder / TRAITS_FILE).write_text(json.dumps(traits), "utf-8")
