"""Run the stages in order, each from the weights of the one before and in a folder of its own."""

import random
import shutil
import sys
from collections.abc import Callable, Mapping, Sequence, Sized
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from accelerate import PartialState
from torch import nn
from tqdm import tqdm
from transformers import AutoModelForSeq2SeqLM

from gieok.summarizer.bart import Bart
from gieok.summarizer.codec import Codec
from gieok.summarizer.dialogue.model import BEAMS_TO_RANK, RANKER_FOLDER, search_options
from gieok.summarizer.dialogue.style import Style
from gieok.summarizer.errors import InputError
from gieok.training.adapters import load_trainable
from gieok.training.batching import batches
from gieok.training.corpora.split import split
from gieok.training.evaluation.rouge import rouge, tokens
from gieok.training.loop import Schedule, train
from gieok.training.objectives.denoising import Denoising, Turns, infill_spans, mask_tokens
from gieok.training.objectives.fine_tuning import R3F, Likelihood, RDrop
from gieok.training.objectives.self_critical import SelfCritical
from gieok.training.objectives.seq2seq import TokenPair
from gieok.training.objectives.simcls import Ranking, SimCLS
from gieok.training.summarizer.examples import Corpus, Example

_VALIDATION_BATCHES = 4
# A policy gradient is noisy, and both stages only adjust weights that are nearly right.
_RATE_SHARES = {"rl": 0.1, RANKER_FOLDER: 0.2}
Encode = Callable[[Sequence[Example]], Sequence[Any]]


@dataclass(frozen=True)
class Method:
    noise: str  # tokens or spans
    random_dialogues: bool
    regularizer: str  # r3f, r-drop or none
    rl_weight: float


def run_stages(
    corpus: Corpus,
    steps: Mapping[str, int],
    output: Path,
    start: tuple[str, int | None],
    schedule: Schedule,
    method: Method,
    style: Style | None,
) -> None:
    """`steps` names the stages. `output` ends up with the last weights, and the ranker in it."""
    if steps.keys() - {"denoise"} and not corpus.summarized:
        raise InputError("the files hold no summary to train on: only `denoise` can do without")
    name, rank = start
    if steps.keys() == {RANKER_FOLDER} and not Path(name).is_dir():
        raise InputError("to train a ranker alone, give --base the folder of a trained summarizer")
    for stage, count in steps.items():
        print(f"stage: {stage}", file=sys.stderr)
        rate = schedule.learning_rate * _RATE_SHARES.get(stage, 1)
        planned = replace(schedule, steps=count, learning_rate=rate)
        _Stage(name, rank, planned, method).run(stage, corpus, output / stage, style)
        if stage != RANKER_FOLDER:
            name = str(output / stage)
        if PartialState().is_main_process:
            _copy_weights(Path(name), output)


def _copy_weights(source: Path, output: Path) -> None:
    for path in source.iterdir():
        if path.suffix in (".json", ".safetensors") and not source.samefile(output):
            shutil.copyfile(path, output / path.name)


class _Stage:
    def __init__(self, name: str, rank: int | None, schedule: Schedule, method: Method) -> None:
        self._name, self._schedule, self._method = name, schedule, method
        self._rng = random.Random(schedule.seed)
        self._trainable = load_trainable(AutoModelForSeq2SeqLM, name, rank, schedule.seed)
        self._codec = Codec(self._trainable.base, self._trainable.network.config)

    def run(self, stage: str, corpus: Corpus, folder: Path, style: Style | None) -> None:
        examples = list(corpus.dialogues if stage == "denoise" else corpus.summarized)
        self._rng.shuffle(examples)
        training, held_out = split(examples)
        objective, encode = self._objective(stage)

        def batched(examples: Sequence[Example]) -> list[list[Any]]:
            size = self._schedule.batch_size
            return batches(encode(examples), size, _size, self._rng)

        def export(folder: Path) -> None:
            self._trainable.save(folder)
            if style:
                style.save(folder)

        if not (prepared := batched(training)):
            raise InputError(f"no dialogue fits the model's window of {self._codec.window} tokens")
        validation = batched(held_out[: _VALIDATION_BATCHES * self._schedule.batch_size])
        train(objective, prepared, validation, self._schedule, folder, export)

    def _objective(self, stage: str) -> tuple[nn.Module, Encode]:
        network, method = self._trainable.network, self._method
        if stage == "denoise":
            noise = {"tokens": mask_tokens, "spans": infill_spans}[method.noise]
            return Denoising(network, self._codec, noise), self._turns
        if stage == "finetune":
            kind = {"r3f": R3F, "r-drop": RDrop, "none": Likelihood}[method.regularizer]
            return kind(network), self._pairs
        if stage == "rl":
            return SelfCritical(network, self._codec, method.rl_weight), self._pairs
        return SimCLS(network), self._rankings

    def _turns(self, examples: Sequence[Example]) -> list[Turns]:
        """A dialogue that outgrows the window goes on as another."""
        dialogues = [list(map(self._codec.ids, example.lines)) for example in examples]
        if self._method.random_dialogues:
            pool = [turn for turns in dialogues for turn in turns]
            dialogues += [self._rng.choices(pool, k=len(turns)) for turns in dialogues]
        room, runs = self._codec.window // 2, []
        for turns in dialogues:
            filled = room
            for turn in turns:
                if (filled := filled + len(turn) + 1) > room:
                    runs.append(Turns())
                    filled = len(turn) + 1
                runs[-1].append(turn[:room])
        return runs

    def _pairs(self, examples: Sequence[Example]) -> list[TokenPair]:
        """One that does not fit is left out: cut short, its summary would teach invention."""
        pairs = [(self._codec.encode(*e.lines), self._codec.encode(e.summary)) for e in examples]
        fitting = [pair for pair in pairs if max(map(len, pair)) <= self._codec.window]
        if left_out := len(pairs) - len(fitting):
            print(f"left out as longer than the window: {left_out}", file=sys.stderr)
        return fitting

    def _rankings(self, examples: Sequence[Example]) -> list[Ranking]:
        """Candidates take long to write, so only as many as the run will reach."""
        schedule, codec = self._schedule, self._codec
        pairs = self._pairs(examples[: schedule.steps * schedule.batch_size * schedule.accumulate])
        options = search_options(BEAMS_TO_RANK, codec.window)
        written = Bart(self._name).generate([s for s, _ in pairs], **options)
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


def _size(example: Sequence[Sized]) -> int:
    return sum(map(len, example))
