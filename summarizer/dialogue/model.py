"""The trained summarizer: candidates from a BART, in the order of its ranker if it has one."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import torch

from gieok.summarizer.bart import Bart
from gieok.summarizer.dialogue import ranker
from gieok.summarizer.dialogue.style import Style
from gieok.summarizer.pretrained import fast_dtype

_LONGEST_SUMMARY = 100
_BEAMS, BEAMS_TO_RANK = 4, 8


def search_options(beams: int, window: int) -> dict[str, Any]:
    """The base model's own would refuse "Person1 tells" a second time."""
    return {
        "num_beams": beams,
        "num_return_sequences": beams,
        "no_repeat_ngram_size": 6,
        "max_length": min(_LONGEST_SUMMARY, window),
    }


class DialogueModel:
    def __init__(self, name: str) -> None:
        self._bart = Bart(name, fast_dtype())
        self.codec, self.style = self._bart.codec, Style.load(name)
        folder = Path(name) / ranker.FOLDER
        self._ranker = Bart(str(folder), fast_dtype()).network if folder.is_dir() else None

    def candidates(self, sources: Sequence[Sequence[int]]) -> Iterator[tuple[int, list[str]]]:
        """Each source's index and its summaries, the best first."""
        beams = _BEAMS if self._ranker is None else BEAMS_TO_RANK
        options = search_options(beams, self.codec.window)
        if self.style is None:  # another's model knows its own lengths
            options = dict.fromkeys(("num_beams", "num_return_sequences"), beams)
        for index, texts in self._bart.generate(sources, **options):
            yield index, texts if self._ranker is None else self._ranked(sources[index], texts)

    @torch.inference_mode()
    def _ranked(self, source: Sequence[int], texts: list[str]) -> list[str]:
        rows = [self.codec.encode(text)[: self.codec.window] for text in texts]
        [scores] = ranker.similarities(self._ranker, [source], [rows])
        return [texts[index] for index in scores.argsort(descending=True, stable=True)]
