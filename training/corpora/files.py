"""What all corpus readers share: reading a file, and naming it when it is malformed."""

import csv
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from gieok.summarizer.errors import InputError, first_line

_NOT_SPACE = re.compile(r"\S")


@contextmanager
def reading(path: Path, kind: str) -> Iterator[str]:
    """Give the file's text. A failure to parse it becomes an InputError that names the file."""
    try:
        yield path.read_text("utf-8-sig")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text: save it as UTF-8") from error
    except KeyError as error:
        raise InputError(f"{path} is not {kind}: it lacks the field {error}") from error
    except (ValueError, TypeError, IndexError, AttributeError, csv.Error) as error:
        raise InputError(f"{path} is not {kind}: {first_line(error)}") from error


def json_records(text: str) -> list[Any]:
    """The records of a JSON array, of JSON Lines, or of one JSON object."""
    decoder, records, position = json.JSONDecoder(), [], 0
    while start := _NOT_SPACE.search(text, position):
        value, position = decoder.raw_decode(text, start.start())
        records += value if isinstance(value, list) else [value]
    return records
