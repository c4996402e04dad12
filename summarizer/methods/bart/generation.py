"""Generation with a fine-tuned BART."""

from collections.abc import Sequence
from dataclasses import fields, replace
from types import SimpleNamespace
from typing import Any

from gieok.summarizer.engine import has_cuda
from gieok.summarizer.engine.search import Generator, Search
from gieok.summarizer.hub import base_of, optional_json, read_config
from gieok.summarizer.methods.bart.codec import Codec
from gieok.summarizer.methods.writer import LONGEST_SUMMARY, OnToken, Written


class Bart:
    def __init__(self, name: str, *, full_precision: bool = False) -> None:
        base = base_of(name)
        config = read_config(base)
        self.codec = Codec(base, SimpleNamespace(**config))
        stated = config | optional_json(base, "generation_config.json")
        self._own_search = {"max_length": LONGEST_SUMMARY} | {
            field.name: stated[field.name]
            for field in fields(Search)
            if stated.get(field.name) is not None
        }
        self._generator: Generator
        if full_precision or has_cuda() or config["model_type"] != "bart":
            from gieok.summarizer.engine.bart_torch import TorchBart

            self._generator = TorchBart(name, full_precision=full_precision)
        else:
            from gieok.summarizer.engine.bart_int8 import Int8Bart

            self._generator = Int8Bart(name)

    def generate(
        self,
        sources: Sequence[Sequence[int]],
        on_token: OnToken = None,
        **settings: Any,
    ) -> Written:
        """As `Writer.write`. The `settings` of a Search override the model's own."""
        search = Search(**self._own_search | settings)
        search = replace(search, max_length=min(search.max_length, self.codec.window))
        room = self._generator.tokens_at_once // search.num_beams
        longest_first = sorted(range(len(sources)), key=lambda index: -len(sources[index]))
        start = 0
        while start < len(sources):
            size = min(max(room // len(sources[longest_first[start]]), 1), 256)
            batch, start = longest_first[start : start + size], start + size
            texts = self.codec.decode(
                self._generator([sources[i] for i in batch], search, on_token)
            )
            each = len(texts) // len(batch)
            for row, index in enumerate(batch):
                yield index, texts[row * each : (row + 1) * each]
