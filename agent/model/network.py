"""A pretrained decoder with TransferTransfo's additions (Wolf et al. 2019)."""

from pathlib import Path
from typing import Any, Self

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from transformers import DynamicCache

from gieok.agent.model.prompt import CLS, PromptBuilder, State
from gieok.agent.model.tree import TokenTree
from gieok.summarizer.pretrained import load_tokenizer, loading, optional_file

_ADDITIONS_FILE = "additions.safetensors"


class Additions(nn.Module):
    """State embeddings, the [CLS] vector and the next-utterance head.

    They start at zero, where they leave the pretrained decoder as it is.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.states = nn.Parameter(torch.zeros(len(State), width))
        self.cls = nn.Parameter(torch.zeros(width))
        self.head = nn.Parameter(torch.zeros(width))

    def save(self, folder: Path) -> None:
        save_file(self.state_dict(), folder / _ADDITIONS_FILE)

    def load(self, name: str) -> Self:
        """Take those of a folder or hub name, if it has any."""
        with loading(name):
            if path := optional_file(name, _ADDITIONS_FILE):
                self.load_state_dict(load_file(path))
        return self


class ChatNetwork(nn.Module):
    def __init__(self, decoder: Any, base: str) -> None:
        super().__init__()
        self.decoder = decoder
        # On a CPU, training through the fused kernel is slower with a mask in bfloat16.
        decoder.set_attn_implementation("eager")
        self.additions = Additions(decoder.get_input_embeddings().embedding_dim)
        config = decoder.config
        self.prompts = PromptBuilder(
            load_tokenizer(base), config.bos_token_id, config.max_position_embeddings
        )

    def forward(self, tree: TokenTree, cache: DynamicCache | None = None) -> Tensor:
        """The final hidden states of the nodes that `cache` does not hold yet."""
        start = 0 if cache is None else cache.get_seq_length()
        device = self.decoder.device
        ids, states = torch.tensor(tree.tokens[start:], device=device).T
        is_cls = ids == CLS.id
        words = self.decoder.get_input_embeddings()(ids.masked_fill(is_cls, self.prompts.end_id))
        embeddings = words + self.additions.states[states] + is_cls[:, None] * self.additions.cls
        visible = torch.from_numpy(tree.visibility(start)).to(device)
        mask = torch.where(visible, 0.0, torch.finfo(embeddings.dtype).min)
        hidden: Tensor = self.decoder.base_model(
            inputs_embeds=embeddings[None],
            attention_mask=mask[None, None],
            position_ids=torch.tensor([tree.positions[start:]], device=device),
            cache=cache,
            use_cache=cache is not None,
        ).last_hidden_state[0]
        return hidden

    def log_probabilities(self, hidden: Tensor) -> Tensor:
        logits: Tensor = self.decoder.get_output_embeddings()(hidden)
        return logits.float().log_softmax(-1)

    def next_utterance_scores(self, hidden: Tensor) -> Tensor:
        return (hidden.float() @ self.additions.head.float()).float()
