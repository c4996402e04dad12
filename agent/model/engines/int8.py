"""The chat network in OpenVINO. The steps of replies that are under way share each pass."""

import json
import threading
from collections.abc import Sequence
from typing import Self

import numpy as np

from gieok.agent.model.engines.batcher import Batcher
from gieok.agent.model.engines.decoder import Floats, Reading, Traits
from gieok.agent.model.engines.storage import LARGEST_ROOM, Past, Rows
from gieok.agent.model.tree import Layout, stack
from gieok.summarizer.engine.cache import converted
from gieok.summarizer.engine.graphs import compiled

TRAITS_FILE = "traits.json"
_SOURCES = ("gieok.agent.model.network", "gieok.summarizer.engine.convert_graphs")
_MOST_NODES_IN_A_STEP = 8  # a longer read, such as a prompt's, gains nothing by sharing its pass
_MOST_ROWS = 8
_UNSEEN = np.float32(-1e9)


class Int8Decoder:
    def __init__(self, name: str) -> None:
        folder = converted(name, "gieok.agent.model.engines.convert:write", sources=_SOURCES)
        graphs, traits = compiled(folder), json.loads((folder / TRAITS_FILE).read_text("utf-8"))
        self._layers, self._output = graphs["layers"], graphs["output"]
        layers, heads, width = traits.pop("cache_shape")
        self._nothing_read = np.zeros((layers, 1, heads, 0, width), np.float32)
        self.traits = Traits(**traits)
        self.reads = Batcher(self._read, _MOST_ROWS)
        self.lock = threading.Lock()  # a shared pass may move any past
        self._rows = Rows(_MOST_ROWS)

    def new_cache(self) -> "_Cache":
        return _Cache(self, Past(self._nothing_read))

    def log_probabilities(self, hidden: Floats) -> Floats:
        return self._output(hidden)[0]

    def run(self, array: Floats, jobs: Sequence[tuple[Past, Layout]]) -> list[Reading]:
        """One pass. `array` holds the jobs' pasts, a row each."""
        room, count = array.shape[3], _padded(max(len(layout.nodes) for _, layout in jobs))
        nodes = np.zeros((len(jobs), count, 3), np.int64)
        visible = np.zeros((len(jobs), 1, count, room + count), bool)
        for row, (_, layout) in enumerate(jobs):
            ([own], [sees]), start = stack([layout]), layout.start
            nodes[row, : len(own)] = own
            visible[row, 0, : len(own), :start] = sees[:, :start]
            visible[row, 0, : len(own), room : room + len(own)] = sees[:, start:]
        hidden, scores, new = self._layers(nodes, np.where(visible, np.float32(0), _UNSEEN), *array)
        readings = []
        for row, (past, layout) in enumerate(jobs):
            own = np.s_[: len(layout.nodes)]
            past.append(new[:, row, :, own])
            readings.append(Reading(hidden[row, own], scores[row, own]))
        return readings

    def _read(self, jobs: Sequence[tuple[Past, Layout]]) -> list[Reading]:
        steps = {
            past: part
            for past, part in jobs
            if len(part.nodes) <= _MOST_NODES_IN_A_STEP <= LARGEST_ROOM - past.size
        }
        with self.lock:
            shared = self._step_together(steps) if len(steps) > 1 else {}
            if len(jobs) == 1:
                self._rows.free_if_empty()
            return [shared.get(job[0]) or self.run(job[0].array, [job])[0] for job in jobs]

    def _step_together(self, layouts: dict[Past, Layout]) -> dict[Past, Reading]:
        array, pasts = self._rows.seat(list(layouts), _MOST_NODES_IN_A_STEP)
        readings = self.run(array, [(past, layouts[past]) for past in pasts])
        following = self.log_probabilities(np.concatenate([read.hidden for read in readings]))
        shares = np.split(following, np.cumsum([len(read.hidden) for read in readings[:-1]]))
        return {
            past: read._replace(following=share)
            for past, read, share in zip(pasts, readings, shares, strict=True)
        }


class _Cache:
    def __init__(self, decoder: Int8Decoder, past: Past) -> None:
        self._decoder, self._past = decoder, past

    def read(self, layout: Layout) -> Reading:
        return self._decoder.reads.run(id(self), (self._past, layout))

    def taken(self, nodes: Sequence[int]) -> Self:
        with self._decoder.lock:
            return type(self)(self._decoder, Past(self._past.array.take(nodes, axis=3)))

    def rest(self) -> None:
        self._decoder.reads.leave(id(self))


def _padded(count: int) -> int:
    """The engine is quicker on a shape that it has seen, so there are few."""
    return 4 if count <= 4 else count + -count % 8
