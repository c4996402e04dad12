"""Run a BART's stages in order, each from the weights of the one before, in its own folder."""

import shutil
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from accelerate import PartialState
from torch import nn
from transformers import AutoModelForSeq2SeqLM

from gieok.summarizer.errors import InputError
from gieok.summarizer.methods.bart.codec import Codec
from gieok.summarizer.methods.bart.writer import RANKER_FOLDER
from gieok.training.adapters import load_trainable
from gieok.training.objectives.denoising import Denoising, infill_spans, mask_tokens
from gieok.training.objectives.fine_tuning import R3F, Likelihood, RDrop
from gieok.training.objectives.gap_sentences import Gaps, GapSentences
from gieok.training.objectives.self_critical import SelfCritical
from gieok.training.objectives.simcls import SimCLS
from gieok.training.summarizer.bart_inputs import Inputs
from gieok.training.summarizer.examples import Example
from gieok.training.summarizer.run import Run, total_length

_PRETRAINING = ("denoise", "gsg")
# A policy gradient is noisy, and both stages only adjust weights that are nearly right.
_RATE_SHARES = {"rl": 0.1, RANKER_FOLDER: 0.2}


@dataclass(frozen=True)
class Recipe:
    noise: str  # tokens or spans
    random_dialogues: bool
    regularizer: str  # r3f, r-drop or none
    rl_weight: float


def run_stages(
    run: Run, steps: Mapping[str, int], name: str, rank: int | None, recipe: Recipe, gaps: Gaps
) -> None:
    """`steps` names the stages. The output ends up with the last weights, and the ranker in it."""
    if steps.keys() - set(_PRETRAINING) and not run.corpus.summarized:
        raise InputError("the files hold no summary: only `denoise` and `gsg` can do without")
    if steps.keys() == {RANKER_FOLDER} and not Path(name).is_dir():
        raise InputError("to train a ranker alone, give --base the folder of a trained summarizer")
    for stage, count in steps.items():
        print(f"stage: {stage}", file=sys.stderr)
        rate = run.schedule.learning_rate * _RATE_SHARES.get(stage, 1)
        schedule = replace(run.schedule, steps=count, learning_rate=rate)
        network, base, save = load_trainable(AutoModelForSeq2SeqLM, name, rank, schedule.seed)
        inputs = Inputs(Codec(base, network.config), name, schedule, recipe.random_dialogues)
        objective, encode = _objective(stage, network, inputs, recipe, gaps)
        examples = run.corpus.dialogues if stage in _PRETRAINING else run.corpus.summarized
        own = replace(run, output=run.output / stage, schedule=schedule)
        own.fit(objective, examples, encode, total_length, save, {})
        if stage != RANKER_FOLDER:
            name = str(own.output)
        if PartialState().is_main_process:
            _copy_weights(Path(name), run.output)


def _objective(
    stage: str, network: Any, inputs: Inputs, recipe: Recipe, gaps: Gaps
) -> tuple[nn.Module, Callable[[Sequence[Example]], Sequence[Any]]]:
    if stage == "denoise":
        noise = {"tokens": mask_tokens, "spans": infill_spans}[recipe.noise]
        return Denoising(network, inputs.codec, noise), inputs.turns
    if stage == "gsg":
        return GapSentences(network, inputs.codec, gaps), inputs.lines
    if stage == "finetune":
        kind = {"r3f": R3F, "r-drop": RDrop, "none": Likelihood}[recipe.regularizer]
        return kind(network), inputs.pairs
    if stage == "rl":
        return SelfCritical(network, inputs.codec, recipe.rl_weight), inputs.pairs
    return SimCLS(network), inputs.rankings


def _copy_weights(source: Path, output: Path) -> None:
    for path in source.iterdir():
        if path.suffix in (".json", ".safetensors") and not source.samefile(output):
            shutil.copyfile(path, output / path.name)
