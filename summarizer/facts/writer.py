"""Compress turns into the facts that they reveal."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from gieok.summarizer.facts.faithfulness import checked
from gieok.summarizer.facts.source import sources_of
from gieok.summarizer.turn import Turn

SHIPPED = Path(__file__).parent / "weights"
_LONGEST_FACTS = 64


@dataclass(frozen=True)
class Fact:
    """One fact, in the first person of its speaker."""

    text: str
    speaker: str
    time: datetime | None
    sources: tuple[str, ...]  # ids of turns, where they have ids


class FactWriter:
    def __init__(self, model: str | Path | None = None) -> None:
        """Load the shipped weights, or those of a folder or hub name."""
        # The hub's client is slow to import, and much of the package has no need of it.
        from gieok.summarizer.bart import Bart

        self._bart = Bart(str(SHIPPED if model is None else model))

    def write(self, turns: Iterable[Turn]) -> list[Fact]:
        """The facts of a conversation, in order. Small talk gives none."""
        turns = list(turns)
        previous = [
            turns[index - 1].text if index and turns[index - 1].speaker != turn.speaker else ""
            for index, turn in enumerate(turns)
        ]
        found = self.facts([(turn.text, text) for turn, text in zip(turns, previous, strict=True)])
        return [
            Fact(fact, turn.speaker, turn.time, () if turn.id is None else (turn.id,))
            for turn, facts in zip(turns, found, strict=True)
            for fact in facts
        ]

    def facts(
        self, turns: Sequence[tuple[str, str]], on_token: Callable[[], None] | None = None
    ) -> list[list[str]]:
        """The facts of each (text, the other speaker's text before it).

        `on_token` is called between tokens. It may raise to end the work.
        """
        parts = [
            (index, source)
            for index, (text, previous) in enumerate(turns)
            for source in sources_of(text, previous)
            if source.is_latin
        ]
        codec = self._bart.codec
        # Beams favour the empty summary, and "I have a" may rightly come twice.
        written = self._bart.generate(
            [codec.encode(*source.lines)[: codec.window] for _, source in parts],
            on_token,
            num_beams=1,
            no_repeat_ngram_size=0,
            max_length=min(_LONGEST_FACTS, codec.window),
        )
        facts: list[list[str]] = [[] for _ in turns]
        for row, [summary] in sorted(written):
            index, source = parts[row]
            facts[index] += checked(summary, source)
        return [list(dict.fromkeys(found)) for found in facts]
