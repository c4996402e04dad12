"""The memory's two models, loaded at first use and shared by all stores of a process."""

import threading
from functools import cache
from typing import TYPE_CHECKING

from gieok.summarizer import FactWriter

if TYPE_CHECKING:
    from gieok.agent.memory.embedder import Embedder

DEFAULT_EMBEDDER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_embedder_lock, _summarizer_lock = threading.Lock(), threading.Lock()


def shared_embedder(name: str) -> "Embedder":
    with _embedder_lock:
        return _load_embedder(name)


def shared_summarizer(name: str | None) -> FactWriter:
    with _summarizer_lock:
        return _load_summarizer(name)


@cache
def _load_embedder(name: str) -> "Embedder":
    from gieok.agent.memory.embedder import Embedder

    return Embedder(name)


_load_summarizer = cache(FactWriter)
