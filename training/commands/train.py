"""`gieok train chat` and `gieok train summarizer`."""

import argparse
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from gieok.agent.commands.numbers import within

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

T = TypeVar("T", bound="DataclassInstance")


def configure(parser: argparse.ArgumentParser) -> None:
    models = parser.add_subparsers(required=True, metavar="MODEL")

    chat = models.add_parser("chat", help="a TransferTransfo adapter for a pretrained decoder")
    chat.add_argument(
        "files",
        nargs="*",
        type=_file_and_limit,
        metavar="FILE[:N]",
        help="a dialogue corpus; with :N, that many of its dialogues, repeated if it has fewer",
    )
    _add_shared(chat, "HuggingFaceTB/SmolLM2-360M-Instruct", batch_size=1, accumulate=2)
    chat.add_argument(
        "--lessons",
        type=within(int, 0),
        default=1400,
        help="how many built-in dialogues that teach memory use to mix in (default: %(default)s)",
    )
    chat.add_argument(
        "--distractors",
        type=within(int, 1, 19),
        default=2,
        help="wrong replies for each true one (default: %(default)s)",
    )
    chat.add_argument(
        "--next-utterance-loss",
        type=within(float, 0),
        default=0.5,
        metavar="W",
        help="that loss's weight; 0 trains the language model alone (default: %(default)s)",
    )
    chat.add_argument(
        "--no-state-embeddings",
        dest="state_embeddings",
        action="store_false",
        help="leave the dialogue-state embeddings untrained",
    )
    chat.set_defaults(run=_train_chat)

    summarizer = models.add_parser("summarizer", help="a BART adapter that writes a turn's facts")
    summarizer.add_argument(
        "files", nargs="+", type=Path, metavar="FILE", help="a Multi-Session Chat summary file"
    )
    _add_shared(summarizer, "facebook/bart-base", batch_size=8, accumulate=1)
    summarizer.set_defaults(run=_train_summarizer)


def _add_shared(
    parser: argparse.ArgumentParser, base: str, batch_size: int, accumulate: int
) -> None:
    parser.add_argument(
        "--output", type=Path, required=True, help="folder for the weights; a run in it is resumed"
    )
    for flag, kind, default, meaning in (
        ("--base", str, base, "the weights to start from: a hub name, a folder or `shipped`"),
        ("--steps", within(int, 1), 500, "optimizer steps"),
        ("--learning-rate", within(float, 0), 5e-4, "peak learning rate"),
        ("--batch-size", within(int, 1), batch_size, "sequences in a batch"),
        ("--accumulate", within(int, 1), accumulate, "batches in a step"),
        ("--rank", within(int, 1), 16, "LoRA rank"),
        ("--seed", within(int, 0, 2**32), 0, "seed of all that is random"),
        ("--save-every", within(int, 1), 25, "steps between checkpoints"),
        ("--validate-every", within(int, 1), 250, "steps between validations"),
    ):
        parser.add_argument(
            flag, type=kind, default=default, help=f"{meaning} (default: {default})"
        )
    parser.add_argument("--full", action="store_true", help="train all weights, not an adapter")
    parser.add_argument(
        "--compile", action="store_true", help="train faster, with the help of a C++ compiler"
    )


def _file_and_limit(text: str) -> tuple[Path, int | None]:
    path, _, limit = text.rpartition(":")
    return (Path(path), int(limit)) if path and limit.isdigit() else (Path(text), None)


def _filled(kind: type[T], options: argparse.Namespace) -> T:
    return kind(**{field.name: getattr(options, field.name) for field in fields(kind)})


def _start(options: argparse.Namespace, shipped: Path) -> tuple[str, int | None]:
    base = str(shipped) if options.base == "shipped" else options.base
    return base, None if options.full else options.rank


def _train_chat(options: argparse.Namespace) -> None:
    from gieok.agent.model.chat_model import SHIPPED
    from gieok.training.loop import Schedule
    from gieok.training.train_chat import Method, train_chat

    schedule, method = _filled(Schedule, options), _filled(Method, options)
    train_chat(options.files, options.output, *_start(options, SHIPPED), schedule, method)


def _train_summarizer(options: argparse.Namespace) -> None:
    from gieok.summarizer.summarizer import SHIPPED
    from gieok.training.loop import Schedule
    from gieok.training.train_summarizer import train_summarizer

    schedule = _filled(Schedule, options)
    train_summarizer(options.files, options.output, *_start(options, SHIPPED), schedule)
