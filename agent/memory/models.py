"""The memory's models, loaded at first use and shared by all stores of a process."""

import threading
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, TypeVar

from gieok.summarizer import FactWriter

if TYPE_CHECKING:
    from gieok.agent.memory.encoder import Encoder
    from gieok.agent.memory.judge import Judge

DEFAULT_EMBEDDER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
Name = TypeVar("Name", bound=str | None)
Model = TypeVar("Model")


def _shared(load: Callable[[Name], Model]) -> Callable[[Name], Model]:
    lock, cached = threading.Lock(), cache(load)

    def once(name: Name) -> Model:
        with lock:
            return cached(name)

    return once


@_shared
def shared_embedder(name: str) -> "Encoder":
    from gieok.agent.memory.encoder import Encoder

    return Encoder(name, "embedder")


@_shared
def shared_judge(name: str | None) -> "Judge":
    from gieok.agent.memory.judge import Judge

    return Judge(name)


@_shared
def shared_summarizer(name: str | None) -> FactWriter:
    return FactWriter(name)
