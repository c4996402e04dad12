"""Load models and adapters into torch."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from transformers.utils.logging import set_tqdm_hook

from gieok.summarizer.hub import base_of, loading, model_file

# On a GPU, transformers would fetch kernels from the hub and run them, and fail when offline.
os.environ.setdefault("USE_HUB_KERNELS", "NO")
# cuDNN's attention is planned anew for each length, which takes longer than it saves.
torch.backends.cuda.enable_cudnn_sdp(False)


def default_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def has_fast_bfloat16() -> bool:
    """Whether the hardware multiplies in bfloat16. Emulated, it is slower than full precision."""
    if torch.cuda.is_available():
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def fast_dtype() -> torch.dtype:
    return torch.bfloat16 if has_fast_bfloat16() else torch.float32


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
        if (base := base_of(name)) == name:
            return load_network(auto_class, name, dtype), None, name
        from peft import PeftModel

        adapter = str(model_file(name, "adapter_model.safetensors").parent)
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
