"""TransferTransfo's two losses (Wolf et al. 2019), from one pass over a packed dialogue."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from gieok.agent.model.network import ChatNetwork
from gieok.training.packing import Pack


class TransferTransfo(nn.Module):
    """Language modelling on the true replies, and picking each among its distractors."""

    def __init__(self, network: ChatNetwork, next_utterance_weight: float) -> None:
        super().__init__()
        self.network, self.next_utterance_weight = network, next_utterance_weight

    def forward(self, pack: Pack) -> dict[str, Tensor]:
        hidden = self.network(pack.tree)
        replies = [candidates[0] for candidates in pack.choices]
        predictors = [node for reply in replies for node in reply.predictors]
        targets = torch.tensor([id_ for reply in replies for id_ in reply.targets])
        predicted = self.network.log_probabilities(hidden[predictors])
        scores = self.network.next_utterance_scores(hidden)
        picked = [scores[[c.cls for c in choice]].log_softmax(0)[0] for choice in pack.choices]
        return {
            "language": functional.nll_loss(predicted, targets.to(hidden.device)),
            "next_utterance": -self.next_utterance_weight * torch.stack(picked).mean(),
        }
