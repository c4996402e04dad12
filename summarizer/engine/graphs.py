"""Run the graphs of a recipe on arrays.

A recipe is a function from a model's name to its graphs: for each label, a torch module and
example inputs. It is named as `module:function`, so that torch is imported only where it runs.
"""

import threading
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from numpy.typing import NDArray

from gieok.summarizer.engine import has_cuda, thread_count
from gieok.summarizer.engine.cache import converted
from gieok.summarizer.hub import loading

Graph = Callable[..., list[NDArray[Any]]]
_SETTINGS = {
    "INFERENCE_PRECISION_HINT": "f32",  # the same results on every processor
    "DYNAMIC_QUANTIZATION_GROUP_SIZE": 64,
    "ENABLE_CPU_PINNING": False,  # pinned, several processes would crowd the same cores
}


def load_graphs(recipe: str, name: str) -> dict[str, Graph]:
    if has_cuda():
        return torch_graphs(recipe, name)
    return compiled(converted(name, "gieok.summarizer.engine.convert_graphs:write", recipe))


def compiled(folder: Path) -> dict[str, Graph]:
    with loading(str(folder)):
        return {path.stem: _Compiled(path) for path in folder.glob("*.xml")}


def torch_graphs(recipe: str, name: str) -> dict[str, Graph]:
    """The same graphs in full precision."""
    import torch

    from gieok.summarizer.pretrained import default_device

    @torch.inference_mode()
    def run(module: Any, *arrays: NDArray[Any]) -> list[NDArray[Any]]:
        outputs = module(*(torch.tensor(array, device=default_device()) for array in arrays))
        return [output.cpu().numpy() for output in outputs]

    graphs = resolve_name(recipe)(name).items()
    return {label: partial(run, m.to(default_device()).eval()) for label, (m, _) in graphs}


@cache
def _core() -> Any:
    import openvino

    return openvino.Core()


class _Compiled:
    def __init__(self, path: Path) -> None:
        settings = _SETTINGS | {"INFERENCE_NUM_THREADS": thread_count()}
        self._request = _core().compile_model(path, "CPU", settings).create_infer_request()
        self._lock = threading.Lock()

    def __call__(self, *arrays: NDArray[Any]) -> list[NDArray[Any]]:
        with self._lock:
            return list(self._request.infer(arrays, share_inputs=True).to_tuple())
