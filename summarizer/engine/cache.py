"""Converted models on disk, keyed by their weights and by the code that converts them."""

import hashlib
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from subprocess import DEVNULL

from filelock import FileLock
from platformdirs import user_cache_path

from gieok.summarizer.errors import ModelError
from gieok.summarizer.hub import base_of, fingerprint

_CONVERTER = "gieok.summarizer.engine.converter"
_DAYS_KEPT_UNUSED = 30
FAILURE_FILE = "failure.txt"


def converted(name: str, *steps: str, sources: Sequence[str] = ()) -> Path:
    """A converted model's folder. `steps` are a writer and its recipe, as module:function.

    `sources` are any other modules whose code shapes the result.
    """
    home = os.environ.get("GIEOK_HOME")
    cache = Path(home, "models") if home else user_cache_path("gieok", appauthor=False)
    folder = cache / f"{fingerprint(name)}-{_method([*steps, *sources])}"
    if not folder.is_dir():
        try:
            cache.mkdir(parents=True, exist_ok=True)
            with FileLock(folder.with_suffix(".lock")):
                if not folder.is_dir():
                    _convert(name, steps, folder)
        except OSError as error:
            raise ModelError(f"cannot convert the model {name!r} into {cache}: {error}") from error
    with suppress(OSError):  # the cache may be read-only
        os.utime(folder)
    return folder


def _method(steps: Sequence[str]) -> str:
    digest = hashlib.sha256(f"{steps} {version('openvino')} {version('ctranslate2')}".encode())
    for step in steps:
        spec = find_spec(step.partition(":")[0])
        assert spec is not None
        digest.update(Path(str(spec.origin)).read_bytes())
    return digest.hexdigest()[:8]


def _convert(name: str, steps: Sequence[str], folder: Path) -> None:
    """In a process of its own, which gives back the gigabytes that it takes."""
    _clear_out(folder)
    if sys.stderr and sys.stderr.isatty():
        print(f"gieok: converting {base_of(name)} to int8, once", file=sys.stderr)
    partial = folder.with_suffix(f".{os.getpid()}.partial")
    partial.mkdir()
    try:
        # -P: a bot's own files, in the working directory, must not shadow a library.
        command = [sys.executable, "-P", "-m", _CONVERTER, str(partial), name, *steps]
        on_cpu = os.environ | {"CUDA_VISIBLE_DEVICES": ""}
        done = subprocess.run(command, stdin=DEVNULL, stdout=DEVNULL, env=on_cpu)
        if (partial / FAILURE_FILE).exists():
            raise ModelError((partial / FAILURE_FILE).read_text("utf-8"))
        if done.returncode:
            hint = " (out of RAM? An --endpoint needs no conversion)" * (done.returncode == -9)
            raise OSError(f"the converter ended with status {done.returncode}{hint}")
        partial.rename(folder)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def _clear_out(folder: Path) -> None:
    """Delete what killed conversions of this model left, and any that is long out of use."""
    for other in folder.parent.glob(f"{'[0-9a-f]' * 16}-{'[0-9a-f]' * 8}*"):
        with suppress(OSError):  # another process may be at the same work
            is_old = time.time() - other.stat().st_mtime > _DAYS_KEPT_UNUSED * 86_400
            if other.is_dir() and (is_old or other.name.startswith(f"{folder.name}.")):
                shutil.rmtree(other)
