"""The chat network in OpenVINO. The steps of replies that are under way share each pass."""

import json
from collections.abc import Sequence
from typing import Self

import numpy as np

from gieok.agent.model.engines.batcher import Batcher
from gieok.agent.model.engines.decoder import Floats, Traits
from gieok.agent.model.tree import Layout, stack
from gieok.summarizer.engine.cache import converted
from gieok.summarizer.engine.graphs import compiled

TRAITS_FILE = "traits.json"
_SOURCES = ("gieok.agent.model.network", "gieok.summarizer.engine.convert_graphs")
# A pass of another shape than the last takes half as long again, so sizes go up in steps.
_ROOM_STEP = 96
_NODES_STEP = 8
_MOST_NODES_IN_A_STEP = 24  # a longer read, such as a prompt's, gains nothing by sharing its pass
_MOST_IN_A_PASS = 8
_UNSEEN = np.float32(-1e9)


class Int8Decoder:
    def __init__(self, name: str) -> None:
        folder = converted(name, "gieok.agent.model.engines.convert:write", sources=_SOURCES)
        graphs, traits = compiled(folder), json.loads((folder / TRAITS_FILE).read_text("utf-8"))
        self._layers, self._output = graphs["layers"], graphs["output"]
        self._count, self._groups, self._width = traits.pop("cache_shape")
        self.traits = Traits(**traits)
        self.steps = Batcher(self._step, _MOST_IN_A_PASS)
        self._shared, self._sharing = self.blank(0, 0), list[_Cache | None]()

    def new_cache(self) -> "_Cache":
        return _Cache(self, self.blank(1, _ROOM_STEP), 0)

    def log_probabilities(self, hidden: Floats) -> Floats:
        return self._output(hidden)[0]

    def blank(self, rows: int, room: int) -> Floats:
        return np.zeros((self._count, rows, self._groups, room, self._width), np.float32)

    def run(self, past: Floats, layouts: Sequence[Layout | None]) -> list[Floats]:
        """One pass, with a layout for each row of `past` that is in use."""
        most, room = max(len(layout.nodes) for layout in layouts if layout), past.shape[3]
        count = most + -most % _NODES_STEP
        nodes = np.zeros((len(layouts), count, 3), np.int64)
        visible = np.zeros((len(layouts), 1, count, room + count), bool)
        for row, layout in enumerate(layouts):
            if layout:
                ([own], [sees]), start = stack([layout]), layout.start
                nodes[row, : len(own)] = own
                visible[row, 0, : len(own), :start] = sees[:, :start]
                visible[row, 0, : len(own), room : room + len(own)] = sees[:, start:]
        return self._layers(nodes, np.where(visible, np.float32(0), _UNSEEN), *past)

    def _step(self, jobs: Sequence[tuple["_Cache", Layout]]) -> list[tuple[Floats, Floats]]:
        if len(jobs) > 1:
            return self._step_together(dict(jobs))
        self._shared, self._sharing = self.blank(0, 0), []
        return [cache.read_alone(layout) for cache, layout in jobs]

    def _step_together(self, layouts: dict["_Cache", Layout]) -> list[tuple[Floats, Floats]]:
        """Each cache is copied into its row once, and both are then kept up to date."""
        rows = [cache if cache in layouts else None for cache in self._sharing]
        room = max(cache.size for cache in layouts)
        if not len(layouts) <= len(rows) < len(layouts) + 3 or room > self._shared.shape[3]:
            self._shared = self.blank(len(layouts), _room_for(room))
            rows = [None] * len(layouts)
        for cache in layouts:
            if cache not in rows:
                rows[rows.index(None)], cache.shared = cache, 0
            fresh = np.s_[cache.shared : cache.size]
            self._shared[:, rows.index(cache), :, fresh] = cache.past[:, 0, :, fresh]
            cache.shared = cache.size
        self._sharing = rows
        outputs = self.run(self._shared, [layouts[cache] if cache else None for cache in rows])
        return [cache.keep(outputs, rows.index(cache), layouts[cache]) for cache in layouts]


class _Cache:
    def __init__(self, decoder: Int8Decoder, past: Floats, size: int) -> None:
        self._decoder, self.past, self.size = decoder, past, size
        self.shared = 0  # how many of its nodes its row of the shared cache holds

    def read(self, layout: Layout) -> tuple[Floats, Floats]:
        if len(layout.nodes) <= _MOST_NODES_IN_A_STEP:
            return self._decoder.steps.run(self, (self, layout))
        return self.read_alone(layout)

    def read_alone(self, layout: Layout) -> tuple[Floats, Floats]:
        return self.keep(self._decoder.run(self.past, [layout]), 0, layout)

    def keep(self, outputs: Sequence[Floats], row: int, layout: Layout) -> tuple[Floats, Floats]:
        hidden, scores, new = outputs
        count = len(layout.nodes)
        if self.size + count > self.past.shape[3]:
            self.past = self._copy(slice(self.size), self.size, self.size + count)
        self.past[:, 0, :, self.size : self.size + count] = new[:, row, :, :count]
        self.size += count
        return hidden[row, :count], scores[row, :count]

    def taken(self, nodes: Sequence[int]) -> Self:
        return type(self)(
            self._decoder, self._copy(list(nodes), len(nodes), len(nodes)), len(nodes)
        )

    def rest(self) -> None:
        self._decoder.steps.leave(self)

    def _copy(self, nodes: slice | list[int], count: int, size: int) -> Floats:
        past = self._decoder.blank(1, _room_for(size))
        past[:, :, :, :count] = self.past[:, :, :, nodes]
        return past


def _room_for(size: int) -> int:
    return (size // _ROOM_STEP + 1) * _ROOM_STEP
