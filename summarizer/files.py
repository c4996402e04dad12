"""What all readers share: reading a file, and naming it when it is malformed."""

import csv
import io
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

from gieok.summarizer.errors import InputError, first_line
from gieok.summarizer.text import one_line

SIZE_LIMIT = 1_000_000_000  # bytes of a file, or characters of piped text
Columns = Mapping[str, Sequence[str]]  # our name for a column, and the headings it goes by

_NOT_SPACE = re.compile(r"\S")
_ROWS_ABOVE_HEADER = 20
_WORDS_IN_A_HEADING = 3


@contextmanager
def reading(path: Path, kind: str) -> Iterator[str]:
    """Give the file's text. A failure to parse it becomes an InputError that names the file."""
    text = read_text(path, kind)
    with parsing(str(path), kind):
        yield text


def read_text(path: Path, kind: str) -> str:
    with parsing(str(path), kind):
        check_size(path.stat().st_size)
        return path.read_text("utf-8-sig")


@contextmanager
def parsing(name: str, kind: str) -> Iterator[None]:
    """Name the input in any failure. An InputError is about input of the right kind."""
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot read {name}: {error.strerror}") from error
    except InputError as error:
        raise InputError(f"cannot read {name}: {error}") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{name} is not UTF-8 text: save it as UTF-8") from error
    except KeyError as error:
        raise InputError(f"{name} is not {kind}: it lacks the field {error}") from error
    except (
        ValueError,
        OverflowError,
        TypeError,
        IndexError,
        AttributeError,
        RecursionError,
        csv.Error,
    ) as error:
        raise InputError(f"{name} is not {kind}: {first_line(error)}") from error


def check_size(size: int) -> None:
    if size > SIZE_LIMIT:
        raise InputError(f"it is over {SIZE_LIMIT // 10**6:,} MB: split it")


def json_records(text: str) -> list[Any]:
    """The records of a JSON array, of JSON Lines, or of one JSON object."""
    decoder, records, position = json.JSONDecoder(), [], 0
    while start := _NOT_SPACE.search(text, position):
        value, position = decoder.raw_decode(text, start.start())
        records += value if isinstance(value, list) else [value]
    return records


def csv_rows(text: str, *layouts: Columns, optional: Columns) -> list[dict[str, str]] | None:
    """The rows below the first header that has all the columns of a layout, or None without one.

    The separator is the one under which such a header is found.
    """
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))  # one cell can hold a long chat
    lines = io.StringIO(text)
    for separator in ",;\t|":
        lines.seek(0)
        rows = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        for header in islice(rows, _ROWS_ABOVE_HEADER):
            cells = [one_line(cell).casefold() for cell in header]
            columns = next(filter(None, (_positions(cells, it, optional) for it in layouts)), {})
            # A word alone on a line is a title, unless quoted cells follow it.
            if columns and (len(cells) > 1 or text.startswith('"', lines.tell())):
                body = _rows_below(header, lines, separator, rows.line_num)
                return [{name: row[index] for name, index in columns.items()} for row in body]
    return None


def _rows_below(header: list[str], lines: TextIO, separator: str, line: int) -> Iterator[list[str]]:
    # Without `strict`, one unclosed quote would swallow the rows after it.
    rows = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    start = line + 1
    try:
        for row in rows:
            if "".join(row[len(header) :]).strip():
                raise ValueError(
                    f"line {start} has more cells than the header: "
                    f"put quotes around text that holds {separator!r}"
                )
            if row != header and "".join(row).strip():
                yield row + [""] * len(header)
            start = line + rows.line_num + 1
    except csv.Error as error:
        raise ValueError(f"line {start} has a quote that does not close its cell") from error


def _positions(cells: list[str], required: Columns, optional: Columns) -> dict[str, int]:
    if len(required) == 1 and any(len(cell.split()) > _WORDS_IN_A_HEADING for cell in cells):
        return {}  # prose, in which that one word comes before a comma
    found = {
        name: cells.index(alias)
        for name, aliases in {**optional, **required}.items()
        for alias in reversed(aliases)  # the first name wins: `user` may be a column of ids
        if alias in cells
    }
    return found if found.keys() >= required.keys() else {}
