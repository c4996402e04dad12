"""The chat network in torch: on CUDA, or in full precision."""

from collections.abc import Sequence
from typing import Self

import torch
from transformers import AutoModelForCausalLM, DynamicCache

from gieok.agent.model.engines.decoder import Floats, Reading, Traits
from gieok.agent.model.network import ChatNetwork
from gieok.agent.model.tree import Layout
from gieok.summarizer.pretrained import default_device, fast_dtype, load_tuned


class TorchDecoder:
    def __init__(self, name: str, *, full_precision: bool) -> None:
        dtype = torch.float32 if full_precision else fast_dtype()
        decoder, base = load_tuned(AutoModelForCausalLM, name, dtype)
        self.network = ChatNetwork(decoder, base)
        self.network.additions.load(name).to(dtype)
        self.network.to(default_device()).eval()

    @property
    def traits(self) -> Traits:
        config, head = self.network.decoder.config, self.network.additions.head
        window = config.max_position_embeddings
        return Traits(config.bos_token_id, window, config.vocab_size, bool(head.any()))

    def new_cache(self) -> "_TorchCache":
        return _TorchCache(self.network)

    @torch.inference_mode()
    def log_probabilities(self, hidden: Floats) -> Floats:
        states = torch.from_numpy(hidden).to(self.network.additions.head)
        return self.network.log_probabilities(states).cpu().numpy()


class _TorchCache:
    def __init__(self, network: ChatNetwork) -> None:
        self._network, self._cache = network, DynamicCache()

    @torch.inference_mode()
    def read(self, layout: Layout) -> Reading:
        [hidden] = self._network([layout], self._cache)
        scores = self._network.next_utterance_scores(hidden)
        return Reading(hidden.float().cpu().numpy(), scores.cpu().numpy())

    @torch.inference_mode()
    def taken(self, nodes: Sequence[int]) -> Self:
        taken, rows = type(self)(self._network), list(nodes)
        for index, (keys, values, *_) in enumerate(self._cache):
            taken._cache.update(keys[:, :, rows], values[:, :, rows], index)
        return taken

    def rest(self) -> None:
        pass
