"""`gieok train summarizer` and `gieok train facts`."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from gieok.agent.commands.arguments import add_defaulted, name_and_count, within
from gieok.training.commands.train.options import add_run_options, filled, start

if TYPE_CHECKING:
    from gieok.summarizer.dialogue.style import Style
    from gieok.training.summarizer.examples import Corpus

_STAGES = ("tokenizer", "denoise", "finetune", "rl", "ranker")


def configure_dialogues(parser: argparse.ArgumentParser) -> None:
    _add_shared(parser, "dialogues with summaries: DialogSum, SAMSum, AIHub or CSV")
    parser.add_argument(
        "--without",
        nargs="+",
        type=Path,
        default=[],
        metavar="FILE",
        help="leave out the dialogues that are also in these files, such as a test set",
    )
    parser.add_argument(
        "--type-and-topic", action="store_true", help="open the input with the corpus's labels"
    )
    parser.add_argument("--strip-emoticons", action="store_true", help="drop emoji and ㅋㅋ")
    parser.set_defaults(run=_train_on_dialogues)


def configure_facts(parser: argparse.ArgumentParser) -> None:
    _add_shared(parser, "a Multi-Session Chat summary file")
    parser.set_defaults(run=_train_on_facts)


def _add_shared(parser: argparse.ArgumentParser, files: str) -> None:
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help=files)
    add_run_options(parser, "facebook/bart-base", batch_size=8, accumulate=1)
    add_defaulted(
        parser,
        (
            "--stages",
            _stages,
            "denoise,finetune,rl",
            f"any of {','.join(_STAGES)}; STAGE:N gives one its own number of steps",
        ),
        ("--rl-weight", within(float, 0, 1), 0.5, "the policy's share of the loss in `rl`"),
        ("--vocabulary", within(int, 50), 4000, "tokens of a new tokenizer"),
        ("--layers", within(int, 1), 6, "layers in each half of a new model"),
        ("--width", within(int, 1), 512, "width of a new model"),
    )
    for flag, choices, meaning in (
        ("--noise", ("tokens", "spans"), "what `denoise` masks"),
        ("--regularizer", ("r3f", "r-drop", "none"), "what `finetune` adds to the likelihood"),
    ):
        parser.add_argument(
            flag, choices=choices, default=choices[0], help=f"{meaning} (default: {choices[0]})"
        )
    parser.add_argument(
        "--random-dialogues", action="store_true", help="also denoise dialogues of random turns"
    )


def _stages(text: str) -> dict[str, int | None]:
    asked = dict(name_and_count(part.strip().lower()) for part in text.split(","))
    if asked.keys() - _STAGES or 0 in asked.values():
        raise argparse.ArgumentTypeError(f"must be among {', '.join(_STAGES)}, with N above 0")
    return {stage: asked[stage] for stage in _STAGES if stage in asked}


def _train_on_dialogues(options: argparse.Namespace) -> None:
    from gieok.summarizer.dialogue.style import Style
    from gieok.summarizer.dialogue.summarizer import SHIPPED
    from gieok.training.summarizer.examples import dialogue_corpus

    style = filled(Style, options)
    _train(options, dialogue_corpus(options.files, options.without, style), SHIPPED, style)


def _train_on_facts(options: argparse.Namespace) -> None:
    from gieok.summarizer.facts.writer import SHIPPED
    from gieok.training.summarizer.examples import fact_corpus

    _train(options, fact_corpus(options.files, options.seed), SHIPPED, None)


def _train(
    options: argparse.Namespace, corpus: "Corpus", shipped: Path, style: "Style | None"
) -> None:
    from gieok.training.loop import Schedule
    from gieok.training.summarizer.scratch import Size, write_new_model
    from gieok.training.summarizer.stages import Method, run_stages

    steps = {stage: count or options.steps for stage, count in options.stages.items()}
    weights = start(options, shipped)
    if steps.pop("tokenizer", None):
        weights = str(options.output / "tokenizer"), None
        write_new_model(corpus.texts(), Path(weights[0]), filled(Size, options), options.seed)
    schedule, method = filled(Schedule, options), filled(Method, options)
    run_stages(corpus, steps, options.output, weights, schedule, method, style)
