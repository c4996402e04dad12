"""What the subjects share: their options, and the writing of results."""

import argparse
import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from gieok.agent.commands.arguments import within
from gieok.summarizer import InputError

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

Result = TypeVar("Result", bound="DataclassInstance")


def add_report_options(parser: argparse.ArgumentParser, items: str) -> None:
    parser.add_argument("--limit", type=within(int, 1), metavar="N", help=f"the first N {items}")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.add_argument(
        "--output", type=Path, metavar="FILE", help="write each example's result, as JSON Lines"
    )


def recorded(results: Iterable[Result], options: argparse.Namespace) -> list[Result]:
    """Each result is written as it comes, so that a long run that is stopped keeps them."""
    if (path := options.output) is None:
        return list(results)
    if path.exists() and path.samefile(options.file):
        raise InputError(f"--output would overwrite the input file {options.file}")
    kept = []
    with path.open("w", buffering=1, encoding="utf-8") as file:
        for result in results:
            print(json.dumps(asdict(result), ensure_ascii=False), file=file)
            kept.append(result)
    return kept


def print_report(report: Mapping[str, object], as_json: bool) -> None:
    if as_json:
        print(json.dumps(report))
        return
    for name, value in report.items():
        shown = f"{value:.2f}" if isinstance(value, float) else value
        print(f"{name:<21} {'not measured' if value is None else shown}")
