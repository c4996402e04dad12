"""What all corpus readers share: reading a file, and naming it when it is malformed."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from gieok.summarizer.errors import InputError, first_line


@contextmanager
def reading(path: Path, kind: str) -> Iterator[str]:
    """Give the file's text. A failure to parse it becomes an InputError that names the file."""
    try:
        yield path.read_text("utf-8-sig")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except KeyError as error:
        raise InputError(f"{path} is not {kind}: it lacks the field {error}") from error
    except (ValueError, TypeError, IndexError, AttributeError) as error:
        raise InputError(f"{path} is not {kind}: {first_line(error)}") from error


def json_lines(text: str) -> list[Any]:
    return [json.loads(line) for line in text.split("\n") if line.strip()]
