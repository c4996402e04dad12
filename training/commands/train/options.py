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
    parser: argparse.ArgumentParser, base: str, batch_size: int, accumulate: int
) -> None:
    parser.add_argument(
        "--output", type=Path, required=True, help="folder for the weights; a run in it is resumed"
    )
    add_defaulted(
        parser,
        ("--base", str, base, "the weights to start from: a hub name, a folder or `shipped`"),
        ("--steps", within(int, 1), 500, "optimizer steps"),
        ("--learning-rate", within(float, 0), 5e-4, "peak learning rate"),
        ("--batch-size", within(int, 1), batch_size, "sequences in a batch"),
        ("--accumulate", within(int, 1), accumulate, "batches in a step"),
        ("--rank", within(int, 1), 16, "LoRA rank"),
        ("--seed", within(int, 0, 2**32), 0, "seed of all that is random"),
        ("--save-every", within(int, 1), 25, "steps between checkpoints"),
        ("--validate-every", within(int, 1), 250, "steps between validations"),
    )
    parser.add_argument("--full", action="store_true", help="train all weights, not an adapter")
    parser.add_argument(
        "--compile", action="store_true", help="train faster, with the help of a C++ compiler"
    )


def filled(kind: type[T], options: argparse.Namespace) -> T:
    return kind(**{field.name: getattr(options, field.name) for field in fields(kind)})


def start(options: argparse.Namespace, shipped: Path) -> tuple[str, int | None]:
    """The weights to start from, and the adapter's rank."""
    base = str(shipped) if options.base == "shipped" else options.base
    return base, None if options.full else options.rank
