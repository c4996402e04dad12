"""Sentences as the encoder reads them, built the same way for training and for use."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gieok.summarizer.errors import ModelError
from gieok.summarizer.hub import read_config, shared_tokenizer

_LONGEST_WINDOW = 512
_LONGEST_SENTENCE = 128


class Window(NamedTuple):
    ids: list[int]  # each sentence between a [CLS] and a [SEP]
    segments: list[int]  # 0 and 1 in turn, a sentence at a time
    starts: list[int]  # where the [CLS] of each sentence to score is


class Inputs:
    def __init__(self, base: str) -> None:
        self.tokenizer, config = shared_tokenizer(base), read_config(base)
        if config.get("is_encoder_decoder") or len(self.tokenizer.encode("").ids) != 2:
            raise ModelError(f"{base} is not an encoder that puts a text between [CLS] and [SEP]")
        # A RoBERTa counts its positions from 2.
        self.window = min(_LONGEST_WINDOW, config["max_position_embeddings"] - 2)

    def encode(self, sentence: str) -> list[int]:
        *ids, end = self.tokenizer.encode(sentence).ids
        return [*ids[: min(_LONGEST_SENTENCE, self.window) - 1], end]

    def windows(self, sentences: Sequence[str], context: str = "") -> Iterator[Window]:
        """As many as hold all the sentences. `context` is read first, and gets no score."""
        ids = self.encode(context) if context else []
        window, segment = Window(ids, [1] * len(ids), []), 0
        for ids in map(self.encode, sentences):
            if len(window.ids) + len(ids) > self.window:
                yield from [window] * bool(window.starts)
                window, segment = Window([], [], []), 0
            window.starts.append(len(window.ids))
            window.ids.extend(ids)
            window.segments.extend([segment] * len(ids))
            segment = 1 - segment
        yield from [window] * bool(window.starts)
