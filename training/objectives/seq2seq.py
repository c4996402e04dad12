"""What BART's objectives share: the logits of a target, given its source and its own past."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from gieok.summarizer.tensors import encoder_input, pad

TokenPair = tuple[list[int], list[int]]  # source, target
NO_LABEL = -100


class Forced(NamedTuple):
    """An entry for each token of each target. Padding has none."""

    logits: Tensor
    labels: Tensor
    rows: Tensor  # which pair it belongs to
    encoded: Tensor  # the encoder's last states, padded

    def likelihood_loss(self) -> Tensor:
        return functional.cross_entropy(self.logits, self.labels)


def force(network: Any, pairs: Sequence[TokenPair], noise: Sequence[float] = ()) -> Forced:
    """`noise` is, for each pair, the deviation of what is added to its source's embeddings."""
    inputs = encoder_input([source for source, _ in pairs], network)
    labels = pad([target for _, target in pairs], NO_LABEL, network.device)
    # Half precision would round the noise away.
    embeddings = network.get_encoder().embed_tokens(inputs["input_ids"]).float()
    if noise:
        deviations = embeddings.new_tensor(noise)[:, None, None]
        embeddings = embeddings + deviations * torch.randn_like(embeddings)
    output = network.base_model(
        inputs_embeds=embeddings,
        attention_mask=inputs["attention_mask"],
        decoder_input_ids=network.prepare_decoder_input_ids_from_labels(labels),
        use_cache=False,
    )
    rows, columns = torch.where(labels != NO_LABEL)
    logits = network.lm_head(output.last_hidden_state[rows, columns]) + network.final_logits_bias
    return Forced(logits.float(), labels[rows, columns], rows, output.encoder_last_hidden_state)
