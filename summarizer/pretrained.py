"""Load models and adapters from a folder or the hub, with no network use once they are cached."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import constants, get_cached_repo_tree, hf_hub_download, snapshot_download
from huggingface_hub.errors import CachedRepoTreeNotFoundError, HFValidationError
from tokenizers import Tokenizer
from transformers.utils.logging import set_tqdm_hook

from gieok.summarizer.errors import ModelError, first_line

# With its telemetry on, the hub's client goes online even to find a file in its cache.
constants.HF_HUB_DISABLE_TELEMETRY = True
# On a GPU, transformers would fetch kernels from the hub and run them, and fail when offline.
os.environ.setdefault("USE_HUB_KERNELS", "NO")
# cuDNN's attention is planned anew for each length, which takes longer than it saves.
torch.backends.cuda.enable_cudnn_sdp(False)
# transformers patches torch globally while it builds a model, so two loads must not overlap.
_loading = threading.RLock()


def default_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def has_fast_bfloat16() -> bool:
    """Whether the hardware multiplies in bfloat16. Emulated, it is slower than full precision."""
    if torch.cuda.is_available():
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def fast_dtype() -> torch.dtype:
    return torch.bfloat16 if has_fast_bfloat16() else torch.float32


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


def load_network(auto_class: Any, name: str, dtype: torch.dtype = torch.float32) -> Any:
    with loading(name), _without_loading_bar():
        try:
            # Given a name, transformers asks the hub for an adapter even with `local_files_only`.
            return auto_class.from_pretrained(model_file(name, "config.json").parent, dtype=dtype)
        except OSError:
            return auto_class.from_pretrained(name, dtype=dtype)


def load_adapted(
    auto_class: Any, name: str, dtype: torch.dtype = torch.float32, *, trainable: bool = False
) -> tuple[Any, Any, str]:
    """The network, peft's wrapper of it (None for a whole model) and the base's name."""
    with loading(name):
        if optional_file(name, "adapter_config.json") is None:
            return load_network(auto_class, name, dtype), None, name
        from peft import PeftConfig, PeftModel

        adapter = str(model_file(name, "adapter_model.safetensors").parent)
        base = str(PeftConfig.from_pretrained(adapter).base_model_name_or_path)
        network = load_network(auto_class, base, dtype)
        adapted = PeftModel.from_pretrained(
            network, adapter, torch_device="cpu", is_trainable=trainable
        )
        return network, adapted, base


def load_tuned(auto_class: Any, name: str, dtype: torch.dtype = torch.float32) -> tuple[Any, str]:
    """Load a whole model, or a LoRA adapter merged into its base. Also gives the base's name."""
    network, adapted, base = load_adapted(auto_class, name, dtype)
    return network if adapted is None else adapted.merge_and_unload().eval(), base


@contextmanager
def _without_loading_bar() -> Iterator[None]:
    """Hide transformers' bar for reading weights from disk. Downloads keep the hub's own."""
    previous = set_tqdm_hook(lambda bar, args, options: bar(*args, **options | {"disable": True}))
    try:
        yield
    finally:
        set_tqdm_hook(previous)
