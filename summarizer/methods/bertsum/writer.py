"""Write summaries with the abstractive form."""

from collections.abc import Sequence
from typing import Any

import torch
from transformers import AutoModel

from gieok.summarizer.methods.bertsum.abstractive import (
    SPECIAL,
    UNKNOWN,
    Abstractor,
    source_windows,
)
from gieok.summarizer.methods.bertsum.inputs import Inputs
from gieok.summarizer.methods.weights import method_settings
from gieok.summarizer.methods.writer import (
    BEAMS,
    LONGEST_SUMMARY,
    Lines,
    OnToken,
    Written,
    mostly_in,
)
from gieok.summarizer.pretrained import default_device, load_tuned
from gieok.summarizer.tensors import calling

# Five pieces are about the paper's three words.
_SEARCH = {"num_beams": BEAMS, "no_repeat_ngram_size": 5, "max_length": LONGEST_SUMMARY}


class BertSumWriter:
    def __init__(self, name: str) -> None:
        settings, (encoder, base) = method_settings(name), load_tuned(AutoModel, name)
        self._pieces, self._inputs = settings["pieces"], Inputs(base)
        self._network = Abstractor(encoder, self._pieces, settings["layers"])
        self._network.load_added(name)
        self._network.to(default_device()).eval()
        self._alphabet = set(self._inputs.tokenizer.decode(self._pieces))
        self.window = self._inputs.window

    def length(self, *lines: str) -> int:
        return sum(len(window.ids) for window in source_windows(self._inputs, lines))

    def reads(self, letters: str) -> bool:
        return mostly_in(self._alphabet, letters)

    @torch.inference_mode()
    def write(self, sources: Sequence[Lines], on_token: OnToken = None, **search: Any) -> Written:
        search = _SEARCH | search
        for index, lines in enumerate(sources):
            rows = self._network.decoder.generate(
                **self._network.for_decoder(source_windows(self._inputs, lines)[:1]),
                **search,
                num_return_sequences=search["num_beams"],
                suppress_tokens=[UNKNOWN],
                stopping_criteria=[calling(on_token)],
            )
            yield index, [*map(self._text, rows.tolist())]

    def _text(self, row: list[int]) -> str:
        pieces = [self._pieces[id_ - len(SPECIAL)] for id_ in row if id_ not in SPECIAL]
        return str(self._inputs.tokenizer.decode(pieces)).strip()
