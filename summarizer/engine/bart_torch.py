"""A BART in transformers."""

from collections.abc import Callable, Sequence
from dataclasses import asdict

import torch
from transformers import AutoModelForSeq2SeqLM

from gieok.summarizer.engine.search import Search
from gieok.summarizer.pretrained import default_device, fast_dtype, load_tuned
from gieok.summarizer.tensors import calling, encoder_input


class TorchBart:
    def __init__(self, name: str, *, full_precision: bool = False) -> None:
        dtype = torch.float32 if full_precision else fast_dtype()
        self.network = load_tuned(AutoModelForSeq2SeqLM, name, dtype)[0].to(default_device())
        self.tokens_at_once = 160_000 if default_device().type == "cuda" else 16_000

    def __call__(
        self, sources: Sequence[Sequence[int]], search: Search, on_token: Callable[[], None] | None
    ) -> list[list[int]]:
        rows = self.network.generate(
            **encoder_input(sources, self.network),
            **asdict(search),
            num_return_sequences=search.num_beams,
            early_stopping=search.num_beams > 1,
            stopping_criteria=[calling(on_token)],
        )
        return list(rows.tolist())
