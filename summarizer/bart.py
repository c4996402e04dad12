"""Generation with a fine-tuned BART."""

from collections.abc import Iterator, Sequence
from typing import Any

import torch
from transformers import AutoModelForSeq2SeqLM

from gieok.summarizer.codec import Codec, encoder_input
from gieok.summarizer.pretrained import default_device, load_tuned

# Of all the beams of a batch together.
_SOURCE_TOKENS_AT_ONCE = {"cpu": 16_000, "cuda": 160_000}


class Bart:
    def __init__(self, name: str, dtype: torch.dtype = torch.float32) -> None:
        network, base = load_tuned(AutoModelForSeq2SeqLM, name, dtype)
        self.network = network.to(default_device())
        self.codec = Codec(base, network.config)

    def generate(
        self, sources: Sequence[Sequence[int]], most_at_once: int = 256, **options: Any
    ) -> Iterator[tuple[int, list[str]]]:
        """Each source's index and texts, the best first. The options are those of transformers."""
        room = _SOURCE_TOKENS_AT_ONCE[self.network.device.type] // options["num_beams"]
        longest_first = sorted(range(len(sources)), key=lambda index: -len(sources[index]))
        start = 0
        while start < len(sources):
            size = min(max(room // len(sources[longest_first[start]]), 1), most_at_once)
            batch, start = longest_first[start : start + size], start + size
            inputs = encoder_input([sources[index] for index in batch], self.network)
            texts = self.codec.decode(self.network.generate(**inputs, **options).tolist())
            each = len(texts) // len(batch)
            for row, index in enumerate(batch):
                yield index, texts[row * each : (row + 1) * each]
