"""`gieok train summarizer`, `gieok train facts` and `gieok train pegasus`."""

import argparse
from functools import partial
from pathlib import Path

from gieok.agent.commands.arguments import add_defaulted, name_and_count, within
from gieok.training.commands.train.corpus import (
    add_corpus_options,
    add_fact_options,
    run_of,
    shipped,
)
from gieok.training.commands.train.options import add_choice, add_run_options, filled, start

_STAGES = ("tokenizer", "denoise", "gsg", "finetune", "rl", "ranker")


def configure_dialogues(parser: argparse.ArgumentParser) -> None:
    add_corpus_options(parser)
    _add_shared(parser, "bart", "denoise,finetune,rl")


def configure_facts(parser: argparse.ArgumentParser) -> None:
    add_fact_options(parser)
    _add_shared(parser, "bart", "denoise,finetune,rl")


def configure_pegasus(parser: argparse.ArgumentParser) -> None:
    add_corpus_options(parser)
    _add_shared(parser, "pegasus", "gsg,finetune")


def _add_shared(parser: argparse.ArgumentParser, method: str, stages: str) -> None:
    add_run_options(parser, "facebook/bart-base", batch_size=8)
    add_defaulted(
        parser,
        (
            "--stages",
            _stages,
            stages,
            f"any of {','.join(_STAGES)}; STAGE:N gives one its own number of steps",
        ),
        ("--rl-weight", within(float, 0, 1), 0.5, "the policy's share of the loss in `rl`"),
        ("--vocabulary", within(int, 50), 4000, "tokens of a new tokenizer"),
        ("--layers", within(int, 1), 6, "layers in each half of a new model"),
        ("--width", within(int, 1), 512, "width of a new model"),
    )
    add_choice(parser, "--noise", ("tokens", "spans"), "what `denoise` masks")
    selections = ("independent", "sequential", "lead", "random")
    add_choice(parser, "--selection", selections, "how `gsg` picks its gaps")
    add_choice(parser, "--regularizer", ("r3f", "r-drop", "none"), "what `finetune` adds")
    for flag, meaning in (
        ("--random-dialogues", "also denoise dialogues of random turns"),
        ("--count-once", "in picking gaps, count a word once, not as often as it occurs"),
        ("--masked-tokens", "add the encoder's masked-token loss to `gsg`"),
    ):
        parser.add_argument(flag, action="store_true", help=meaning)
    parser.set_defaults(run=partial(_train, method))


def _stages(text: str) -> dict[str, int | None]:
    asked = dict(name_and_count(part.strip().lower()) for part in text.split(","))
    if asked.keys() - _STAGES or 0 in asked.values():
        raise argparse.ArgumentTypeError(f"must be among {', '.join(_STAGES)}, with N above 0")
    return {stage: asked[stage] for stage in _STAGES if stage in asked}


def _train(method: str, options: argparse.Namespace) -> None:
    from gieok.training.objectives.gap_sentences import Gaps
    from gieok.training.summarizer.bart import Recipe, run_stages
    from gieok.training.summarizer.scratch import Size, write_new_model

    run = run_of(options, method)
    steps = {stage: count or options.steps for stage, count in options.stages.items()}
    name, rank = start(options, shipped(options, method))
    if steps.pop("tokenizer", None):
        name, rank = str(options.output / "tokenizer"), None
        write_new_model(run.corpus.texts(), Path(name), filled(Size, options), options.seed)
    run_stages(run, steps, name, rank, filled(Recipe, options), filled(Gaps, options))
