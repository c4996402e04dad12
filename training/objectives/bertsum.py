"""BERTSUM's two losses (Liu and Lapata 2019)."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from gieok.summarizer.methods.bertsum.abstractive import Abstractor
from gieok.summarizer.methods.bertsum.inputs import Window
from gieok.summarizer.methods.bertsum.network import Scorer
from gieok.summarizer.tensors import pad
from gieok.training.objectives.selection import oracle
from gieok.training.objectives.seq2seq import NO_LABEL

_LABEL_SMOOTHING = 0.1


class Summarized(NamedTuple):
    windows: list[Window]
    sentences: list[str]
    summary: str


class Extraction(nn.Module):
    """Whether the oracle takes each sentence."""

    def __init__(self, network: Scorer) -> None:
        super().__init__()
        self.network = network

    def forward(self, batch: Sequence[Summarized]) -> dict[str, Tensor]:
        self.network.encoder.eval()  # on a CPU, dropout takes as long as the rest of the pass
        windows = [window for example in batch for window in example.windows]
        hidden, _ = self.network.read(windows)
        starts = [torch.tensor(window.starts, device=hidden.device) for window in windows]
        unpadded = [row[: len(window.ids)] for row, window in zip(hidden, windows, strict=True)]
        logits = torch.cat([*map(self.network.logits, unpadded, starts)]).float()
        labels = []
        for _, sentences, summary in batch:  # labelled here, as a short run reaches few of them
            chosen = oracle(sentences, summary)
            labels += [index in chosen for index in range(len(sentences))]
        loss = nn.functional.binary_cross_entropy_with_logits(logits, logits.new_tensor(labels))
        return {"extraction": loss}


class Abstraction(nn.Module):
    def __init__(self, network: Abstractor) -> None:
        super().__init__()
        self.network = network

    def forward(self, batch: Sequence[tuple[Window, list[int]]]) -> dict[str, Tensor]:
        self.network.encoder.eval()
        decoder = self.network.decoder
        labels = pad([target for _, target in batch], NO_LABEL, decoder.device)
        hidden = decoder.model(
            **self.network.for_decoder([window for window, _ in batch]),
            decoder_input_ids=decoder.prepare_decoder_input_ids_from_labels(labels),
            use_cache=False,
        ).last_hidden_state
        real = labels != NO_LABEL
        logits = decoder.lm_head(hidden[real]).float()
        loss = nn.functional.cross_entropy(logits, labels[real], label_smoothing=_LABEL_SMOOTHING)
        return {"likelihood": loss}
