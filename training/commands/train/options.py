"""The options that every training command takes."""

import argparse
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from gieok.agent.commands.arguments import add_defaulted, within

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

T = TypeVar("T", bound="DataclassInstance")


def add_run_options(
    parser: argparse.ArgumentParser,
    base: str | None,
    batch_size: int,
    accumulate: int = 1,
    learning_rate: float = 5e-4,
    steps: int = 500,
) -> None:
    """With no `base`, the model starts from nothing."""
    parser.add_argument(
        "--output", type=Path, required=True, help="folder for the weights; a run in it is resumed"
    )
    add_defaulted(
        parser,
        ("--steps", within(int, 1), steps, "optimizer steps"),
        ("--learning-rate", within(float, 0), learning_rate, "peak learning rate"),
        ("--batch-size", within(int, 1), batch_size, "sequences in a batch"),
        ("--accumulate", within(int, 1), accumulate, "batches in a step"),
        ("--seed", within(int, 0, 2**32), 0, "seed of all that is random"),
        ("--save-every", within(int, 1), 25, "steps between checkpoints"),
        ("--validate-every", within(int, 1), 250, "steps between validations"),
    )
    parser.set_defaults(warm_up=None, compile=False)
    if base is None:
        return
    add_defaulted(
        parser,
        ("--base", str, base, "the weights to start from: a hub name, a folder or `shipped`"),
        ("--rank", within(int, 1), 16, "LoRA rank"),
    )
    parser.add_argument("--full", action="store_true", help="train all weights, not an adapter")
    parser.add_argument(
        "--compile", action="store_true", help="train faster, with the help of a C++ compiler"
    )


def add_choice(
    parser: argparse.ArgumentParser, flag: str, choices: tuple[str, ...], meaning: str
) -> None:
    """The first choice is the default."""
    parser.add_argument(
        flag, choices=choices, default=choices[0], help=f"{meaning} (default: {choices[0]})"
    )


def filled(kind: type[T], options: argparse.Namespace) -> T:
    return kind(**{field.name: getattr(options, field.name) for field in fields(kind)})


def start(options: argparse.Namespace, shipped: Path) -> tuple[str, int | None]:
    """The weights to start from, and the adapter's rank."""
    base = str(shipped) if options.base == "shipped" else options.base
    return base, None if options.full else options.rank
