"""The trained summarizer: candidates from a BART, in the order of its ranker if it has one."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from gieok.summarizer.bart import Bart
from gieok.summarizer.dialogue.style import Style

RANKER_FOLDER = "ranker"
_LONGEST_SUMMARY = 100
_BEAMS, BEAMS_TO_RANK = 4, 8


def search_options(beams: int, window: int) -> dict[str, Any]:
    """The base model's own would refuse "Person1 tells" a second time."""
    return {
        "num_beams": beams,
        "no_repeat_ngram_size": 6,
        "max_length": min(_LONGEST_SUMMARY, window),
    }


class DialogueModel:
    def __init__(self, name: str, *, full_precision: bool = False) -> None:
        self._bart = Bart(name, full_precision=full_precision)
        self.codec, self.style = self._bart.codec, Style.load(name)
        self._ranker = None
        if (folder := Path(name) / RANKER_FOLDER).is_dir():
            from gieok.summarizer.dialogue.ranker import Ranker

            self._ranker = Ranker(str(folder), self.codec)

    def candidates(self, sources: Sequence[Sequence[int]]) -> Iterator[tuple[int, list[str]]]:
        """Each source's index and its summaries, the best first."""
        beams = _BEAMS if self._ranker is None else BEAMS_TO_RANK
        options = search_options(beams, self.codec.window)
        if self.style is None:  # another's model knows its own lengths
            options = {"num_beams": beams}
        for index, texts in self._bart.generate(sources, **options):
            yield (
                index,
                texts if self._ranker is None else self._ranker.ranked(sources[index], texts),
            )
