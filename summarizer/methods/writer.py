"""What the methods that write their own words have in common."""

from collections.abc import Callable, Container, Iterator, Sequence
from typing import Any, Protocol

Lines = Sequence[str]
Written = Iterator[tuple[int, list[str]]]
OnToken = Callable[[], None] | None
LONGEST_SUMMARY = 100
BEAMS = 4


class Writer(Protocol):
    window: int

    def length(self, *lines: str) -> int:
        """In the tokens that `window` counts."""

    def reads(self, letters: str) -> bool:
        """Whether it knows their alphabet."""

    def write(self, sources: Sequence[Lines], on_token: OnToken = None, **search: Any) -> Written:
        """Each source's index and its summaries, the best first.

        `search` overrides the model's num_beams, no_repeat_ngram_size and max_length. `on_token`,
        which needs one beam, is called between tokens, and may raise to end the work.
        """


def load_writer(name: str, method: str, *, full_precision: bool = False) -> Writer | None:
    """None for the method that only extracts. Each is imported late, as most need torch."""
    if method == "bertsum":
        return None
    if method == "bertsum-abs":
        from gieok.summarizer.methods.bertsum.writer import BertSumWriter

        return BertSumWriter(name)
    if method == "copynet":
        from gieok.summarizer.methods.copynet.writer import CopyNetWriter

        return CopyNetWriter(name)
    from gieok.summarizer.methods.bart.writer import BartWriter

    return BartWriter(name, full_precision=full_precision)


def mostly_in(alphabet: Container[str], letters: str) -> bool:
    return 2 * sum(letter in alphabet for letter in letters) >= len(letters)
