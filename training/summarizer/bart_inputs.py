"""Examples in the form that each of a BART's objectives takes."""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

from tqdm import tqdm

from gieok.summarizer.dialogue.script import sentence_lines
from gieok.summarizer.methods.bart.codec import Codec
from gieok.summarizer.methods.bart.generation import Bart
from gieok.summarizer.methods.bart.writer import BEAMS_TO_RANK, TUNED_SEARCH
from gieok.training.evaluation.rouge import rouge, tokens
from gieok.training.loop import Schedule
from gieok.training.objectives.denoising import Turns
from gieok.training.objectives.seq2seq import TokenPair
from gieok.training.objectives.simcls import Ranking
from gieok.training.summarizer.examples import Example
from gieok.training.summarizer.run import fitting

Line = TypeVar("Line")


@dataclass(frozen=True)
class Inputs:
    codec: Codec
    weights: str  # that the stage starts from
    schedule: Schedule
    random_dialogues: bool

    def turns(self, examples: Sequence[Example]) -> list[Turns]:
        room = self.codec.window // 2
        dialogues = [[self.codec.ids(line)[:room] for line in e.lines] for e in examples]
        if self.random_dialogues:
            pool = [turn for turns in dialogues for turn in turns]
            rng = random.Random(self.schedule.seed)
            dialogues += [rng.choices(pool, k=len(turns)) for turns in dialogues]
        return [run for turns in dialogues for run in self._runs(turns, len)]

    def lines(self, examples: Sequence[Example]) -> list[list[str]]:
        """A single sentence leaves nothing to write its gap from."""
        runs = (
            run for e in examples for run in self._runs(e.lines, lambda x: len(self.codec.ids(x)))
        )
        return [run for run in runs if len(sentence_lines(run)) > 1]

    def pairs(self, examples: Sequence[Example]) -> list[TokenPair]:
        pairs = [(self.codec.encode(*e.lines), self.codec.encode(e.summary)) for e in examples]
        return fitting(pairs, lambda pair: max(map(len, pair)) <= self.codec.window)

    def rankings(self, examples: Sequence[Example]) -> list[Ranking]:
        """Candidates take long to write, so only as many as the run will reach."""
        schedule, codec = self.schedule, self.codec
        pairs = self.pairs(examples[: schedule.steps * schedule.batch_size * schedule.accumulate])
        sources = [source for source, _ in pairs]
        written = Bart(self.weights).generate(
            sources, None, num_beams=BEAMS_TO_RANK, **TUNED_SEARCH
        )
        rankings = []
        for index, texts in tqdm(written, "writing candidates", len(pairs), leave=False):
            source, target = pairs[index]
            [reference] = codec.decode([target])
            scores = {t: sum(f1 for *_, f1 in rouge(*tokens(reference, t)).values()) for t in texts}
            best_first = sorted(texts, key=scores.__getitem__, reverse=True)
            rankings.append(
                (source, [target, *(codec.encode(t)[: codec.window] for t in best_first)])
            )
        return rankings

    def _runs(self, lines: Sequence[Line], length: Callable[[Line], int]) -> Iterator[list[Line]]:
        """A dialogue that outgrows half the window goes on as another."""
        run: list[Line] = []
        filled = 0
        for line in lines:
            size = length(line) + 1
            if run and filled + size > self.codec.window // 2:
                yield run
                run, filled = [], 0
            run.append(line)
            filled += size
        yield run
