"""Text to a BART's token ids and back, the same way for training and for use."""

from collections.abc import Iterable, Sequence
from typing import Any

from gieok.summarizer.errors import ModelError
from gieok.summarizer.hub import load_tokenizer

TURN_TOKEN = "[SEP]"
_SAMPLE_CHARS = 200
_NEEDED = ("max_position_embeddings", "bos_token_id", "eos_token_id", "pad_token_id")


class Codec:
    def __init__(self, name: str, config: Any) -> None:
        if None in (getattr(config, key, None) for key in _NEEDED):
            raise ModelError(f"{name} is not a BART: its config needs {', '.join(_NEEDED)}")
        self.tokenizer = load_tokenizer(name)
        self.window: int = config.max_position_embeddings
        self._start, self._end = config.bos_token_id, config.eos_token_id
        own = self.tokenizer.token_to_id(TURN_TOKEN)
        # No turn holds a line break, and a special token cannot be typed.
        self._separator = (self._raw_ids("\n") or [self._end]) if own is None else [own]

    def ids(self, text: str) -> list[int]:
        """After a space, a word is the same token at the start of a line as within it."""
        return self._raw_ids(f" {text}") if text else []

    def join(self, turns: Iterable[Sequence[int]]) -> list[int]:
        joined = [id_ for turn in turns for id_ in (*self._separator, *turn)]
        return [self._start, *joined[len(self._separator) :], self._end]

    def encode(self, *turns: str) -> list[int]:
        return self.join(map(self.ids, turns))

    def decode(self, rows: Sequence[Sequence[int]]) -> list[str]:
        return [text.strip() for text in self.tokenizer.decode_batch(rows)]

    def reads(self, text: str) -> bool:
        """Whether it has tokens for the text's letters. Unknown ones are lost, or cut to bytes."""
        # Repeated, so that the token for a leading space cannot decide for a short text.
        letters = "".join(filter(str.isalpha, text[:_SAMPLE_CHARS])) * 4
        ids = self.ids(letters)
        return 2 * len(self.tokenizer.decode(ids)) >= len(letters) and len(ids) <= len(letters) + 1

    def _raw_ids(self, text: str) -> list[int]:
        return list(self.tokenizer.encode(text, add_special_tokens=False).ids)
