"""Prepare a network for training, whole or through a LoRA adapter, and save what was trained."""

import shutil
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import torch
from peft import LoraConfig, get_peft_model, get_peft_model_state_dict
from safetensors.torch import save_file

from gieok.summarizer.hub import model_file
from gieok.summarizer.pretrained import load_adapted


class Trainable(NamedTuple):
    network: Any
    base: str  # the model that has its tokenizer
    save: Callable[[Path], None]


def load_trainable(auto_class: Any, name: str, rank: int | None, seed: int) -> Trainable:
    """With no `rank`, all weights train. Where `name` is an adapter, it keeps its own rank."""
    network, adapted, base = load_adapted(auto_class, name, trainable=True)
    if rank is None:
        network = network if adapted is None else adapted.merge_and_unload()
        return Trainable(network.requires_grad_(), base, partial(_save_whole, network, base))
    if adapted is None:
        torch.manual_seed(seed)
        adapted = attach_adapter(network, base, rank)
    return Trainable(network, base, partial(save_adapter, adapted))


def attach_adapter(network: Any, base: str, rank: int) -> Any:
    """Freeze `network` and add LoRA to its linear layers, in place. Returns peft's wrapper."""
    config = LoraConfig(r=rank, lora_alpha=2 * rank, target_modules="all-linear")
    with warnings.catch_warnings():
        # peft notes that it adapts itself to GPT-2's transposed layers.
        warnings.filterwarnings("ignore", "fan_in_fan_out")
        adapted = get_peft_model(network, config)
    # A folder must be found again from any working directory.
    config.base_model_name_or_path = str(Path(base).resolve()) if Path(base).is_dir() else base
    return adapted


def save_adapter(adapted: Any, folder: Path) -> None:
    """Half precision halves the file, and its rounding is far below the noise of training."""
    adapted.peft_config["default"].save_pretrained(str(folder))
    weights = get_peft_model_state_dict(adapted, save_embedding_layers=False)
    halved = {name: weight.half().contiguous() for name, weight in weights.items()}
    save_file(halved, folder / "adapter_model.safetensors")


def _save_whole(network: Any, base: str, folder: Path) -> None:
    network.save_pretrained(folder)
    shutil.copyfile(model_file(base, "tokenizer.json"), folder / "tokenizer.json")
