"""The likelihood of a summary whose words may be generated or copied (Choi and Lee 2016)."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from gieok.summarizer.methods.copynet.network import CopyNet
from gieok.summarizer.methods.copynet.vocabulary import PAD, START
from gieok.summarizer.tensors import pad
from gieok.training.objectives.seq2seq import TokenPair

_LEAST_PROBABILITY = 1e-12


class Copying(nn.Module):
    def __init__(self, network: CopyNet) -> None:
        super().__init__()
        self.network = network

    def forward(self, batch: Sequence[TokenPair]) -> dict[str, Tensor]:
        network, device = self.network, self.network.word_bias.device
        source, state = network.encode(pad([source for source, _ in batch], PAD, device))
        targets = pad([[START, *target] for _, target in batch], PAD, device)
        lasts = []
        for word in network.embed(targets[:, :-1]).unbind(1):
            state = network.step(word, state, source)
            lasts.append(state.last)
        real = targets[:, 1:] != PAD
        chances = network.probabilities(torch.stack(lasts, 1), source, real)
        right = chances.gather(1, targets[:, 1:][real][:, None])
        return {"likelihood": -(right + _LEAST_PROBABILITY).log().mean()}
