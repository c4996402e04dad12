"""Candidates from a BART, in the order of its ranker if it has one."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from gieok.summarizer.methods.bart.generation import Bart
from gieok.summarizer.methods.weights import method_settings
from gieok.summarizer.methods.writer import BEAMS, LONGEST_SUMMARY, Lines, OnToken, Written

RANKER_FOLDER = "ranker"
BEAMS_TO_RANK = 8
# The base model's own would refuse "Person1 tells" a second time.
TUNED_SEARCH = {"no_repeat_ngram_size": 6, "max_length": LONGEST_SUMMARY}


class BartWriter:
    def __init__(self, name: str, *, full_precision: bool = False) -> None:
        self._bart = Bart(name, full_precision=full_precision)
        self._codec = self._bart.codec
        self.window = self._codec.window
        # Another's model knows its own lengths.
        self._search = {"num_beams": BEAMS} | (TUNED_SEARCH if method_settings(name) else {})
        self._ranker = None
        if (folder := Path(name) / RANKER_FOLDER).is_dir():
            from gieok.summarizer.methods.bart.ranker import Ranker

            self._ranker = Ranker(str(folder), self._codec)
            self._search["num_beams"] = BEAMS_TO_RANK

    def length(self, *lines: str) -> int:
        return len(self._codec.encode(*lines))

    def reads(self, letters: str) -> bool:
        return self._codec.reads(letters)

    def write(self, sources: Sequence[Lines], on_token: OnToken = None, **search: Any) -> Written:
        rows = [self._codec.encode(*lines)[: self.window] for lines in sources]
        for index, texts in self._bart.generate(rows, on_token, **self._search | search):
            yield index, self._ranker.ranked(rows[index], texts) if self._ranker else texts
