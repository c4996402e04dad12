"""Trace a recipe's graphs into OpenVINO's format, with int8 weights."""

from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np
import openvino
import torch
from openvino import opset13 as ops

_FEWEST_TO_QUANTIZE = 100_000  # smaller weights cost little, and are often the more delicate


def write(folder: Path, name: str, recipe: str) -> None:
    for label, (module, example) in resolve_name(recipe)(name).items():
        save_graph(module, example, folder / f"{label}.xml")


@torch.no_grad()
def save_graph(module: torch.nn.Module, example: tuple[torch.Tensor, ...], path: Path) -> None:
    model = openvino.convert_model(module.eval(), example_input=example)
    _quantize(model)
    openvino.save_model(model, path, compress_to_fp16=False)


def _quantize(model: Any) -> None:
    """Give each row of a matrix its own scale. The runtime then multiplies in int8."""
    for node in model.get_ops():
        if node.get_type_name() != "Constant" or node.get_element_type() != openvino.Type.f32:
            continue
        weights = node.data
        if weights.ndim != 2 or weights.size < _FEWEST_TO_QUANTIZE:
            continue
        low = weights.min(1, keepdims=True).clip(max=0)
        scale = ((weights.max(1, keepdims=True).clip(min=0) - low) / 255).clip(min=1e-12)
        zero = np.rint(-low / scale)
        codes = weights / scale
        codes += zero
        whole, zero = (
            ops.convert(ops.constant(np.rint(a, out=a).clip(0, 255, out=a).astype("u1")), "f32")
            for a in (codes, zero)
        )
        restored = ops.multiply(ops.subtract(whole, zero), ops.constant(scale))
        for user in node.output(0).get_target_inputs():
            user.replace_source_output(restored.output(0))
