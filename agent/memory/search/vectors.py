"""Vectors in FAISS. A large index is scanned in one bit a dimension, or on a GPU."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import faiss
import numpy as np
from numpy.typing import NDArray

from gieok.agent.memory.entries import VECTOR_TYPE
from gieok.agent.memory.records import Vectors

Rows = NDArray[np.int64]
_MOST_TO_SCAN_EXACTLY = 8192
_MOST_FROM_GPU = 2048  # FAISS's limit


class VectorIndex:
    def __init__(self, width: int) -> None:
        self._exact: Any = faiss.IndexScalarQuantizer(
            width, faiss.ScalarQuantizer.QT_fp16, faiss.METRIC_INNER_PRODUCT
        )
        self._fast: Any = None

    def extend(self, blobs: Sequence[bytes]) -> None:
        if not blobs:
            return
        codes = np.frombuffer(b"".join(blobs), VECTOR_TYPE).reshape(len(blobs), -1)
        self._exact.add_sa_codes(codes.view(np.uint8))
        if self._exact.ntotal > _MOST_TO_SCAN_EXACTLY:
            done = self._fast.ntotal if self._fast else 0
            vectors = self._exact.reconstruct_n(done, self._exact.ntotal - done)
            self._fast = self._fast or _fast_index(vectors)
            self._fast.add(vectors)

    def nearest(self, vector: Vectors, count: int) -> Rows:
        """About the `count` nearest, in no order."""
        if count >= self._exact.ntotal:
            return np.arange(self._exact.ntotal)
        index = self._fast if self._fast and count <= _MOST_FROM_GPU else self._exact
        rows: Rows = index.search(vector[None], count)[1][0]
        return rows[rows >= 0]  # FAISS pads with -1

    def at(self, rows: Rows) -> Vectors:
        vectors: Vectors = self._exact.reconstruct_batch(rows)
        return vectors


def _fast_index(sample: Vectors) -> Any:
    width = sample.shape[1]
    if faiss.get_num_gpus():
        return faiss.index_cpu_to_gpu(_gpu_resources(), 0, faiss.IndexFlatIP(width))
    index = faiss.IndexRaBitQFastScan(width, faiss.METRIC_INNER_PRODUCT)
    index.train(sample)
    return index


@cache
def _gpu_resources() -> Any:
    return faiss.StandardGpuResources()
