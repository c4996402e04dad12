"""Greedy generation with a fine-tuned BART."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModelForSeq2SeqLM, StoppingCriteriaList

from gieok.summarizer.pretrained import default_device, load_tokenizer, load_tuned
from gieok.summarizer.source import Source

_BATCH_SIZE = 8
_LONGEST_SUMMARY = 64


class Bart:
    def __init__(self, name: str) -> None:
        network, base = load_tuned(AutoModelForSeq2SeqLM, name)
        self._network = network.to(default_device())
        self._tokenizer = load_tokenizer(base)

    def generate(self, sources: Sequence[Source], on_token: Callable[[], None]) -> list[str]:
        def step(*_: Any, **__: Any) -> bool:
            on_token()
            return False

        window, pad = (
            self._network.config.max_position_embeddings,
            self._network.config.pad_token_id,
        )
        texts: list[str] = []
        for start in range(0, len(sources), _BATCH_SIZE):
            batch = sources[start : start + _BATCH_SIZE]
            rows = [torch.tensor(source.encode(self._tokenizer)[:window]) for source in batch]
            ids = pad_sequence(rows, batch_first=True, padding_value=pad).to(self._network.device)
            # Beams favour the empty summary, and "I have a" may rightly come twice.
            written = self._network.generate(
                input_ids=ids,
                attention_mask=ids != pad,
                num_beams=1,
                early_stopping=False,
                no_repeat_ngram_size=0,
                max_length=_LONGEST_SUMMARY,
                stopping_criteria=StoppingCriteriaList([step]),
            )
            texts += self._tokenizer.decode_batch(written.tolist())
        return texts
