"""One user's search index. It is derived from the store and lives in RAM alone."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import faiss
import numpy as np

from gieok.agent.memory.keywords import KeywordIndex
from gieok.agent.memory.records import Embedded, Hit
from gieok.summarizer.text import statements

_KEYWORD_SHARE = 0.5
_SHORT_TURN_CHARS = 200


class UserIndex:
    def __init__(self, width: int) -> None:
        self._dense = faiss.IndexFlatIP(width)
        self._keywords = KeywordIndex()
        self._memories: list[Hit] = []
        self._tells: list[bool] = []
        self._short_turns: dict[tuple[str, ...], int | None] = {}  # by id; None for a long one
        self._stands_for: list[int] = []  # for each row, itself or the short turn that it sums up

    @property
    def last_id(self) -> int:
        return self._memories[-1].id if self._memories else 0

    def extend(self, memories: Sequence[tuple[Hit, Embedded]]) -> None:
        if memories:
            self._dense.add(np.stack([embedded.vector for _, embedded in memories]))
        for memory, _ in memories:
            self._keywords.add(f"{memory.speaker} {memory.text}")
            self._stands_for.append(self._turn_row(memory))
            self._memories.append(memory)
            self._tells.append(bool(statements(memory.text)))

    def ranked(self, query: Embedded, *, questions: bool) -> Iterator[Hit]:
        """The memories that match at all, the best first and, among equals, the latest."""
        scores = _KEYWORD_SHARE * self._keywords.scores(query.text)
        _, similarities, rows = self._dense.range_search(query.vector[None], 0.0)
        scores[rows] += (1 - _KEYWORD_SHARE) * similarities.clip(max=1)
        # A summary finds its turn, whose own words are the better evidence.
        np.maximum.at(scores, self._stands_for, scores.copy())
        if not questions:
            scores *= np.array(self._tells)
        for row in np.argsort(scores, kind="stable")[::-1][: np.count_nonzero(scores)]:
            yield replace(self._memories[row], score=float(scores[row]))

    def _turn_row(self, memory: Hit) -> int:
        """The row of the short turn that the next memory sums up, or else its own."""
        row = len(self._memories)
        if memory.kind == "turn":
            is_whole = memory.sources not in self._short_turns  # a long turn has several passages
            is_short = is_whole and len(memory.text) <= _SHORT_TURN_CHARS
            self._short_turns[memory.sources] = row if is_short else None
        turn = self._short_turns.get(memory.sources)
        return row if turn is None else turn
