"""Run the graphs of a recipe on arrays.

A recipe is a function from a model's name to its graphs: for each label, a torch module and
example inputs. It is named as `module:function`, so that torch is imported only where it runs.
"""

import mmap
import threading
from collections.abc import Callable
from concurrent.futures import Future
from functools import cache, partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gieok.summarizer.engine import has_cuda, thread_count
from gieok.summarizer.engine.cache import converted
from gieok.summarizer.errors import ModelError, first_line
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
    """It is compiled on another thread, while the caller goes on to load the next model."""

    def __init__(self, path: Path) -> None:
        self._path, self._lock, self._has_run = path, threading.Lock(), False
        with loading(str(path.parent)), path.with_suffix(".bin").open("rb") as file:
            self._weights = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
            core = _core()
        self._request: Future[Any] = Future()
        threading.Thread(target=self._compile, args=[core], daemon=False).start()

    def __call__(self, *arrays: NDArray[Any]) -> list[NDArray[Any]]:
        request = self._request.result()
        with self._lock:
            outputs = request.infer(arrays, share_inputs=True).to_tuple()
            if not self._has_run and hasattr(mmap, "MADV_DONTNEED"):
                # The engine has made its own copy of the matrices, in the order that it reads them.
                self._weights.madvise(mmap.MADV_DONTNEED)
            self._has_run = True
        return list(outputs)

    def _compile(self, core: Any) -> None:
        import openvino

        settings = _SETTINGS | {"INFERENCE_NUM_THREADS": thread_count()}
        try:
            weights = openvino.Tensor(np.frombuffer(self._weights, np.uint8), shared_memory=True)
            model = core.read_model(self._path.read_text("utf-8"), weights)
            compiled = core.compile_model(model, "CPU", settings)
            self._request.set_result(compiled.create_infer_request())
        except Exception as error:
            cause = (
                f"cannot load {self._path}: {first_line(error)}. Delete its folder to convert anew"
            )
            self._request.set_exception(ModelError(cause))
