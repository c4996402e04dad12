"""Converted models on disk, keyed by their weights and by the code that converts them."""

import hashlib
import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from gieok.summarizer.errors import ModelError
from gieok.summarizer.hub import fingerprint

_CONVERTER = "gieok.summarizer.engine.converter"
FAILURE_FILE = "failure.txt"


def converted(name: str, *steps: str) -> Path:
    """A converted model's folder. `steps` are a writer and its recipe, as module:function."""
    home = os.environ.get("GIEOK_HOME")
    cache = Path(home, "models") if home else user_cache_path("gieok", appauthor=False)
    folder = cache / f"{fingerprint(name)}-{_method(steps)}"
    if not folder.is_dir():
        try:
            cache.mkdir(parents=True, exist_ok=True)
            with FileLock(folder.with_suffix(".lock")):
                if not folder.is_dir():
                    _convert(name, steps, folder)
        except OSError as error:
            raise ModelError(f"cannot convert the model {name!r} into {cache}: {error}") from error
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
    for killed in folder.parent.glob(f"{folder.name}.*.partial"):
        shutil.rmtree(killed, ignore_errors=True)
    partial = folder.with_suffix(f".{os.getpid()}.partial")
    partial.mkdir()
    try:
        # -P: a bot's own files, in the working directory, must not shadow a library.
        command = [sys.executable, "-P", "-m", _CONVERTER, str(partial), name, *steps]
        done = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
        if (partial / FAILURE_FILE).exists():
            raise ModelError((partial / FAILURE_FILE).read_text("utf-8"))
        if done.returncode:
            raise OSError(f"the converter ended with status {done.returncode}")
        partial.rename(folder)
    finally:
        shutil.rmtree(partial, ignore_errors=True)
