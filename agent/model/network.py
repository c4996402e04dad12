"""A pretrained decoder with TransferTransfo's additions (Wolf et al. 2019)."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.nn import functional
from transformers import DynamicCache

from gieok.agent.model.prompt import CLS, PromptBuilder, State
from gieok.agent.model.replier import ADDITIONS_FILE
from gieok.agent.model.tree import Layout, stack
from gieok.summarizer.hub import load_tokenizer, loading, optional_file
from gieok.summarizer.pretrained import default_device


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
        save_file(self.state_dict(), folder / ADDITIONS_FILE)

    def load(self, name: str) -> Self:
        """Take those of a folder or hub name, if it has any."""
        with loading(name):
            if path := optional_file(name, ADDITIONS_FILE):
                self.load_state_dict(load_file(path))
        return self


class ChatNetwork(nn.Module):
    def __init__(self, decoder: Any, base: str) -> None:
        super().__init__()
        self.decoder = decoder
        # On a CPU, training through the fused kernel is slower with a mask in bfloat16.
        decoder.set_attn_implementation("eager" if default_device().type == "cpu" else "sdpa")
        self.additions = Additions(decoder.get_input_embeddings().embedding_dim)
        config = decoder.config
        self.prompts = PromptBuilder(
            load_tokenizer(base), config.bos_token_id, config.max_position_embeddings
        )

    def forward(self, layouts: Sequence[Layout], cache: DynamicCache | None = None) -> Tensor:
        """The final hidden states, a row for each layout. `cache` holds the nodes before them."""
        nodes, visible = (torch.from_numpy(a).to(self.decoder.device) for a in stack(layouts))
        dtype = self.decoder.get_input_embeddings().weight.dtype
        mask = torch.where(visible, 0.0, torch.finfo(dtype).min).to(dtype)
        return self.hidden_states(nodes, mask[:, None], cache)

    def hidden_states(
        self, nodes: Tensor, mask: Tensor, cache: DynamicCache | None = None
    ) -> Tensor:
        ids, states, positions = nodes.unbind(-1)
        is_cls = ids == CLS.id
        words = self.decoder.get_input_embeddings()(ids.masked_fill(is_cls, self.prompts.end_id))
        embeddings = words + functional.embedding(states, self.additions.states)
        embeddings = embeddings + is_cls[..., None] * self.additions.cls
        hidden: Tensor = self.decoder.base_model(
            inputs_embeds=embeddings,
            attention_mask=mask,
            position_ids=positions,
            cache=cache,
            use_cache=cache is not None,
        ).last_hidden_state
        return hidden

    def log_probabilities(self, hidden: Tensor) -> Tensor:
        logits: Tensor = self.decoder.get_output_embeddings()(hidden)
        return logits.float().log_softmax(-1)

    def next_utterance_scores(self, hidden: Tensor) -> Tensor:
        return (hidden.float() @ self.additions.head.float()).float()
