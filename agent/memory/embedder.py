"""Sentence vectors: the mean of an encoder's outputs, at unit length."""

from collections.abc import Sequence

import torch
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModel

from gieok.agent.memory.records import Embedded, Vectors
from gieok.summarizer.pretrained import default_device, load_network, load_tokenizer

_BATCH_SIZE = 32
_WINDOW = 256


class Embedder:
    def __init__(self, name: str) -> None:
        self.name = name
        self._network = load_network(AutoModel, name).to(default_device())
        self._tokenizer = load_tokenizer(name)
        self._tokenizer.enable_truncation(_WINDOW)

    @torch.inference_mode()
    def embed(self, texts: Sequence[str]) -> list[Embedded]:
        distinct = sorted(dict.fromkeys(texts), key=len)  # like lengths need less padding
        vectors: dict[str, Vectors] = {}
        for start in range(0, len(distinct), _BATCH_SIZE):
            batch = distinct[start : start + _BATCH_SIZE]
            rows = [torch.tensor(self._tokenizer.encode(text).ids) for text in batch]
            ids = pad_sequence(rows, batch_first=True, padding_value=-1).to(self._network.device)
            mask = ids >= 0
            hidden = self._network(input_ids=ids * mask, attention_mask=mask).last_hidden_state
            pooled = torch.nn.functional.normalize((hidden * mask[..., None]).sum(1))
            vectors.update(zip(batch, pooled.cpu().numpy(), strict=True))
        return [Embedded(text, self.name, vectors[text]) for text in texts]
