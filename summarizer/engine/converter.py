"""The program that converts a model: `converter FOLDER NAME WRITER [RECIPE]`."""

import logging
import os
import sys
import warnings
from pathlib import Path
from pkgutil import resolve_name

from gieok.summarizer.engine.cache import FAILURE_FILE
from gieok.summarizer.errors import GieokError, first_line


def _main(folder: str, name: str, writer: str, *recipe: str) -> None:
    # The tracer warns of each shape that it meets, and makes transformers warn of what it touches.
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    try:
        resolve_name(writer)(Path(folder), name, *recipe)
        for path in filter(Path.is_file, Path(folder).rglob("*")):
            with path.open("rb+") as file:
                os.fsync(file.fileno())
    except KeyboardInterrupt:
        sys.exit(130)
    except Exception as error:
        cause = f"cannot convert the model {name!r}: {first_line(error)}"
        message = str(error) if isinstance(error, GieokError) else cause
        Path(folder, FAILURE_FILE).write_text(message, "utf-8")


if __name__ == "__main__":
    _main(*sys.argv[1:])
