"""A file that the page uploads is read once, and does not stay on disk."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from gieok.demo.errors import errors_on_page


@contextmanager
def uploaded(upload: str) -> Iterator[Path]:
    try:
        with errors_on_page():
            yield Path(upload)
    finally:
        Path(upload).unlink(missing_ok=True)
