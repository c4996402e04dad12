"""`gieok train chat` and `gieok train summarizer`."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from gieok.agent.commands.numbers import within

if TYPE_CHECKING:
    from gieok.training.loop import Schedule


def configure(parser: argparse.ArgumentParser) -> None:
    models = parser.add_subparsers(required=True, metavar="MODEL")

    chat = models.add_parser("chat", help="a TransferTransfo adapter for a pretrained decoder")
    chat.add_argument(
        "files",
        nargs="*",
        type=_file_and_limit,
        metavar="FILE[:N]",
        help="a dialogue corpus; with :N, that many of its dialogues, drawn at random",
    )
    _add_shared(chat, "HuggingFaceTB/SmolLM2-135M-Instruct", learning_rate=7e-4, accumulate=2)
    chat.add_argument(
        "--lessons",
        type=within(int, 0),
        default=1100,
        help="how many built-in dialogues that teach memory use to mix in (default: %(default)s)",
    )
    chat.add_argument(
        "--distractors",
        type=within(int, 1, 19),
        default=2,
        help="wrong replies for each true one (default: %(default)s)",
    )
    chat.set_defaults(run=_train_chat)

    summarizer = models.add_parser("summarizer", help="a BART adapter that writes a turn's facts")
    summarizer.add_argument(
        "files", nargs="+", type=Path, metavar="FILE", help="a Multi-Session Chat summary file"
    )
    _add_shared(summarizer, "facebook/bart-base", learning_rate=5e-4, accumulate=1)
    summarizer.set_defaults(run=_train_summarizer)


def _add_shared(
    parser: argparse.ArgumentParser, base: str, learning_rate: float, accumulate: int
) -> None:
    parser.add_argument(
        "--output", type=Path, required=True, help="folder for the weights; a run in it is resumed"
    )
    for flag, kind, default, meaning in (
        ("--base", str, base, "the pretrained model, as a hub name or a folder"),
        ("--steps", within(int, 1), 500, "optimizer steps"),
        ("--learning-rate", within(float, 0), learning_rate, "peak learning rate"),
        ("--accumulate", within(int, 1), accumulate, "batches in a step"),
        ("--rank", within(int, 1), 16, "LoRA rank"),
        ("--seed", within(int, 0, 2**32), 0, "seed of all that is random"),
        ("--save-every", within(int, 1), 25, "steps between checkpoints"),
    ):
        parser.add_argument(
            flag, type=kind, default=default, help=f"{meaning} (default: {default})"
        )


def _file_and_limit(text: str) -> tuple[Path, int | None]:
    path, _, limit = text.rpartition(":")
    return (Path(path), int(limit)) if path and limit.isdigit() else (Path(text), None)


def _schedule(options: argparse.Namespace) -> "Schedule":
    from gieok.training.loop import Schedule

    return Schedule(
        options.steps, options.learning_rate, options.accumulate, options.seed, options.save_every
    )


def _train_chat(options: argparse.Namespace) -> None:
    from gieok.training.train_chat import train_chat

    train_chat(
        options.files,
        options.output,
        options.base,
        options.rank,
        _schedule(options),
        options.lessons,
        options.distractors,
    )


def _train_summarizer(options: argparse.Namespace) -> None:
    from gieok.training.train_summarizer import train_summarizer

    train_summarizer(options.files, options.output, options.base, options.rank, _schedule(options))
