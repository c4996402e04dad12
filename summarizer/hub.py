"""A model's files, from a folder or the hub, with no network use once they are cached."""

import hashlib
import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from typing import Any

from huggingface_hub import constants, get_cached_repo_tree, hf_hub_download, snapshot_download
from huggingface_hub.errors import CachedRepoTreeNotFoundError, HFValidationError
from tokenizers import Tokenizer

from gieok.summarizer.errors import ModelError, first_line

# With its telemetry on, the hub's client goes online even to find a file in its cache.
constants.HF_HUB_DISABLE_TELEMETRY = True
# transformers patches torch globally while it builds a model, so two loads must not overlap.
_loading = threading.RLock()
_tokenizers: dict[int, Tokenizer] = {}
ENCODER_WINDOW = 256


@contextmanager
def loading(name: str) -> Iterator[None]:
    """Report any failure to load `name` as one ModelError."""
    with _loading:
        try:
            yield
        except ModelError:
            raise
        except HFValidationError as error:
            raise ModelError(f"the model {name!r} is neither a folder nor a hub name") from error
        except Exception as error:
            raise ModelError(
                f"cannot load the model {name!r} from a folder or the hub: {first_line(error)}"
            ) from error


def model_file(name: str, filename: str) -> Path:
    if Path(name).is_dir():
        return Path(name) / filename
    try:
        return Path(hf_hub_download(name, filename, local_files_only=True))
    except OSError:
        return Path(hf_hub_download(name, filename))


def optional_file(name: str, filename: str) -> Path | None:
    """Like `model_file`, but None where the model has no such file."""
    folder = Path(name)
    if not folder.is_dir():
        # The hub's listing is asked, as mirrors answer for a missing file in ways of their own.
        fetch = partial(snapshot_download, name, allow_patterns=[filename, "*config.json"])
        try:
            get_cached_repo_tree(name)  # without it, a file that was never fetched looks absent
            folder = Path(fetch(local_files_only=True))
        except (CachedRepoTreeNotFoundError, OSError):
            folder = Path(fetch())
    return folder / filename if (folder / filename).exists() else None


def load_tokenizer(name: str) -> Tokenizer:
    """A tokenizer that reads a typed "</s>" as text, never as the special token."""
    with loading(name):
        tokenizer = Tokenizer.from_str(model_file(name, "tokenizer.json").read_text("utf-8"))
    tokenizer.encode_special_tokens = True
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


@cache
def shared_tokenizer(name: str) -> Tokenizer:
    """An encoder's, cut to its window. Several have the same, which takes 300 MB to hold."""
    with loading(name):
        parts = json.loads(model_file(name, "tokenizer.json").read_bytes())
        key = hash(json.dumps(parts | {"padding": None, "truncation": None}, sort_keys=True))
        del parts
        if key not in _tokenizers:
            _tokenizers[key] = load_tokenizer(name)
            _tokenizers[key].enable_truncation(ENCODER_WINDOW)
        return _tokenizers[key]


def optional_json(name: str, filename: str) -> dict[str, Any]:
    with loading(name):
        path = optional_file(name, filename)
        return dict(json.loads(path.read_text("utf-8"))) if path else {}


def read_config(name: str) -> dict[str, Any]:
    with loading(name):
        return dict(json.loads(model_file(name, "config.json").read_text("utf-8")))


def base_of(name: str) -> str:
    """The model that an adapter adapts, or else `name` itself."""
    return str(optional_json(name, "adapter_config.json").get("base_model_name_or_path", name))


def fingerprint(name: str) -> str:
    """It changes with the model's weights, and with its base's."""
    digest = hashlib.sha256()
    for part in dict.fromkeys((name, base_of(name))):
        if Path(part).is_dir():
            for pattern in ("*config.json", "*.safetensors", "*model*.bin"):
                for path in sorted(Path(part).glob(pattern)):
                    with path.open("rb") as file:
                        digest.update(hashlib.file_digest(file, "sha256").digest())
            continue
        with loading(part):
            config = optional_file(part, "adapter_config.json") or model_file(part, "config.json")
        digest.update(config.parent.name.encode())  # the hub's commit
    return digest.hexdigest()[:16]
