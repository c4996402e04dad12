"""The encoder with its segment embeddings, and the heads that score its sentences."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from transformers import AutoModel

from gieok.summarizer.hub import loading, model_file, optional_file
from gieok.summarizer.methods.bertsum.inputs import Window
from gieok.summarizer.methods.weights import method_settings
from gieok.summarizer.pretrained import load_tuned
from gieok.summarizer.tensors import encoder_input, pad

_FILE = "additions.safetensors"
_TRANSFORMER_LAYERS = 2


class _Transformer(nn.Module):
    """Sentences attend to each other, and know their order from sinusoids."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            *(
                nn.TransformerEncoderLayer(width, heads, width, activation="gelu", norm_first=True)
                for _ in range(_TRANSFORMER_LAYERS)
            ),
            nn.LayerNorm(width),
        )
        self.rates: Tensor
        self.register_buffer("rates", 10_000 ** -(torch.arange(0, width, 2) / width), False)

    def forward(self, sentences: Tensor) -> Tensor:
        angles = (torch.ones_like(sentences[:, :1]).float().cumsum(0) - 1) * self.rates
        placed = sentences + torch.cat([angles.sin(), angles.cos()], 1)
        hidden: Tensor = self.layers(placed[:, None])[:, 0]
        return hidden


class _Lstm(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.lstm, self.norm = nn.LSTM(width, width // 2, bidirectional=True), nn.LayerNorm(width)

    def forward(self, sentences: Tensor) -> Tensor:
        hidden: Tensor = self.norm(self.lstm(sentences[:, None])[0][:, 0])
        return hidden


class BertSum(nn.Module):
    """`added` holds all that the pretrained encoder lacks."""

    def __init__(self, encoder: Any) -> None:
        super().__init__()
        self.encoder = encoder
        if pooler := getattr(encoder, "pooler", None):
            # It is unused, and several processes would wait for its gradient.
            pooler.requires_grad_(False)
        # Of our own, as a RoBERTa has only one, and an adapter leaves a BERT's as they are.
        segments = nn.Embedding(2, encoder.config.hidden_size)
        nn.init.zeros_(segments.weight)
        self.added = nn.ModuleDict({"segments": segments})

    def hidden(self, ids: Tensor, segments: Tensor, mask: Tensor | None = None) -> Tensor:
        embedded = self.encoder.get_input_embeddings()(ids) + self.added["segments"](segments)
        hidden: Tensor = self.encoder(inputs_embeds=embedded, attention_mask=mask).last_hidden_state
        return hidden

    def read(self, windows: Sequence[Window]) -> tuple[Tensor, Tensor]:
        """The padded hidden states, and their mask."""
        ids, mask = encoder_input([window.ids for window in windows], self.encoder).values()
        return self.hidden(ids, pad([w.segments for w in windows], 0, ids.device), mask), mask

    def save_added(self, folder: Path) -> None:
        weights = {name: weight.detach().half() for name, weight in self.added.named_parameters()}
        save_file(weights, folder / _FILE)

    def load_added(self, name: str) -> None:
        with loading(name):
            saved = load_file(model_file(name, _FILE))
            for key, weight in self.added.named_parameters():
                weight.data.copy_(saved[key].view_as(weight))

    def start_from(self, name: str, parts: Sequence[str]) -> None:
        """Take these parts from an earlier run, if `name` is one."""
        if path := optional_file(name, _FILE):
            kept = {key: w for key, w in load_file(path).items() if key.startswith(tuple(parts))}
            self.added.load_state_dict(kept, strict=False)


class Scorer(BertSum):
    def __init__(self, encoder: Any, head: str) -> None:
        super().__init__(encoder)
        width = encoder.config.hidden_size
        between: nn.Module = nn.Identity()
        if head == "transformer":
            between = _Transformer(width, encoder.config.num_attention_heads)
        elif head == "lstm":
            between = _Lstm(width)
        self.added[head] = self._head = nn.Sequential(between, nn.Linear(width, 1), nn.Flatten(0))

    def logits(self, hidden: Tensor, starts: Tensor) -> Tensor:
        """Of the sentences of one unpadded window.

        Each [CLS] is joined by its sentence's other tokens. An encoder that was pretrained with a
        single [CLS] gives them all the same vector, and is very slow to tell them apart.
        """
        places = torch.ones_like(hidden[:, 0], dtype=torch.long).cumsum(0) - 1
        begun = (places >= starts[:, None]).float()
        inside = begun - nn.functional.pad(begun, (0, 0, 0, 1))[1:]
        pooled = inside / inside.sum(1, keepdim=True).sqrt() @ hidden
        logits: Tensor = self._head(hidden.index_select(0, starts) + pooled)
        return logits

    def forward(self, ids: Tensor, segments: Tensor, starts: Tensor) -> tuple[Tensor]:
        return (self.logits(self.hidden(ids[None], segments[None])[0], starts).sigmoid(),)


def graphs(name: str) -> dict[str, tuple[nn.Module, tuple[Tensor, ...]]]:
    """The engine's recipe."""
    scorer = Scorer(load_tuned(AutoModel, name)[0], method_settings(name)["head"])
    scorer.load_added(name)
    example = torch.full([7], 3), torch.zeros(7, dtype=torch.long), torch.tensor([0, 2, 5])
    return {"score": (scorer, example)}
