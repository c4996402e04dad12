"""TransferTransfo's two losses (Wolf et al. 2019), from one pass over packed dialogues."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from gieok.agent.model.network import ChatNetwork
from gieok.training.packing import Pack


class TransferTransfo(nn.Module):
    """Language modelling on the true replies, and picking each among its distractors."""

    def __init__(self, network: ChatNetwork, next_utterance_weight: float) -> None:
        super().__init__()
        self.network, self.next_utterance_weight = network, next_utterance_weight

    def forward(self, packs: Sequence[Pack]) -> dict[str, Tensor]:
        hidden = self.network([pack.layout for pack in packs])
        rows = [(row * hidden.size(1), pack) for row, pack in enumerate(packs)]
        hidden = hidden.flatten(0, 1)
        predictors = [offset + node for offset, pack in rows for node in pack.predictors]
        targets = torch.tensor([id_ for pack in packs for id_ in pack.targets])
        predicted = self.network.log_probabilities(hidden[predictors])
        nodes = [offset + torch.tensor(choice) for offset, pack in rows for choice in pack.choices]
        choices = pad_sequence(nodes, batch_first=True, padding_value=-1).to(hidden.device)
        scores = self.network.next_utterance_scores(hidden[choices])
        picked = scores.masked_fill(choices < 0, -torch.inf).log_softmax(1)[:, 0]
        return {
            "language": functional.nll_loss(predicted, targets.to(hidden.device)),
            "next_utterance": -self.next_utterance_weight * picked.mean(),
        }
