"""Compress turns into the facts that they reveal."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cache, partial
from pathlib import Path

from gieok.summarizer.facts.faithfulness import checked
from gieok.summarizer.facts.source import Source, sources_of
from gieok.summarizer.methods.weights import find_weights
from gieok.summarizer.methods.writer import OnToken, load_writer
from gieok.summarizer.text import foreign_letters, sentences
from gieok.summarizer.turn import Turn

SHIPPED = Path(__file__).parent / "weights"
_LONGEST_FACTS = 64
_SURE_OF_FACT = 0.5


@dataclass(frozen=True)
class Fact:
    """One fact, in the first person of its speaker."""

    text: str
    speaker: str
    time: datetime | None
    sources: tuple[str, ...]  # ids of turns, where they have ids


class FactWriter:
    def __init__(self, model: str | Path | None = None, *, method: str | None = None) -> None:
        """Load a method's shipped weights, or those of a folder or hub name."""
        # The hub's client is slow to import, and much of the package has no need of it.
        from gieok.summarizer.methods.bertsum.extractor import Extractor

        name, method = find_weights(model, method, SHIPPED, " --facts")
        self._extractor = Extractor(name if method == "bertsum" else str(SHIPPED / "bertsum"))
        self._writer = load_writer(name, method)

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

    def facts(self, turns: Sequence[tuple[str, str]], on_token: OnToken = None) -> list[list[str]]:
        """The facts of each (text, the other speaker's text before it).

        `on_token` is called between tokens. It may raise to end the work.
        """
        parts = [(row, source) for row, turn in enumerate(turns) for source in sources_of(*turn)]
        written = self._written([source for _, source in parts], on_token)
        facts: list[list[str]] = [[] for _ in turns]
        for number, (row, source) in enumerate(parts):
            extract = cache(partial(self._extract, source, on_token))
            facts[row] += (
                checked(written[number], source, extract) if number in written else extract()
            )
        return [list(dict.fromkeys(found)) for found in facts]

    def _written(self, sources: Sequence[Source], on_token: OnToken) -> dict[int, str]:
        """By their sources' numbers. A model garbles a script that it lacks, so it gets none."""
        if (writer := self._writer) is None:
            return {}
        read = [
            n for n, s in enumerate(sources) if s.is_latin or writer.reads(foreign_letters(s.said))
        ]
        # Beams favour the empty summary, and "I have a" may rightly come twice.
        search = {"num_beams": 1, "no_repeat_ngram_size": 0, "max_length": _LONGEST_FACTS}
        written = writer.write([sources[number].lines for number in read], on_token, **search)
        return {read[index]: summary for index, [summary] in written}

    def _extract(self, source: Source, on_token: OnToken) -> list[str]:
        """The turn's own sentences that hold a fact."""
        if on_token:
            on_token()
        said = sentences(source.said)
        chances = self._extractor.chances(said, source.question)
        return [text for text, chance in zip(said, chances, strict=True) if chance >= _SURE_OF_FACT]
