"""What the commands share in reading their arguments."""

import argparse
import math
from collections.abc import Callable
from typing import TypeVar

Number = TypeVar("Number", int, float)


def within(
    kind: Callable[[str], Number], low: float, high: float = math.inf
) -> Callable[[str], Number]:
    def number(text: str) -> Number:
        value = kind(text)
        if not (low <= value <= high and math.isfinite(value)):
            bounds = f"at least {low}" if high == math.inf else f"from {low} to {high}"
            raise argparse.ArgumentTypeError(f"must be {bounds}, not {text}")
        return value

    return number


def add_defaulted(
    parser: argparse.ArgumentParser, *options: tuple[str, Callable[[str], object], object, str]
) -> None:
    """Each option is a flag, its type, its default and its meaning."""
    for flag, kind, default, meaning in options:
        parser.add_argument(
            flag, type=kind, default=default, help=f"{meaning} (default: {default})"
        )


def add_date_order(parser: argparse.ArgumentParser) -> None:
    order = parser.add_mutually_exclusive_group()
    for flag, day_first, meaning in (
        ("--day-first", True, "2 January"),
        ("--month-first", False, "1 February"),
    ):
        order.add_argument(
            flag,
            dest="day_first",
            action="store_const",
            const=day_first,
            help=f"02/01 is {meaning}",
        )


def add_precision_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--full-precision",
        action="store_true",
        help="run it in torch, in float32: several times slower",
    )


def name_and_count(text: str) -> tuple[str, int | None]:
    """Read NAME or NAME:N."""
    name, _, count = text.rpartition(":")
    return (name, int(count)) if name and count.isdecimal() else (text, None)
