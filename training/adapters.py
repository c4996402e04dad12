"""Attach and save LoRA adapters, in peft's format."""

import warnings
from pathlib import Path
from typing import Any

from peft import LoraConfig, get_peft_model, get_peft_model_state_dict
from safetensors.torch import save_file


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
