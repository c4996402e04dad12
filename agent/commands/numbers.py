"""Argument types for numbers with a range."""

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
