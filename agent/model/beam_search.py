"""Beam search, with a final rank that mixes probability and the next-utterance score."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile

import numpy as np
from numpy.typing import NDArray

from gieok.agent.model.copy_filter import CopyFilter
from gieok.agent.model.decoding import Decoding
from gieok.agent.model.engines.decoder import Floats
from gieok.agent.model.prompt import CLS, Context, Prompts, State, Token, reply_text
from gieok.agent.model.reader import TreeReader
from gieok.agent.model.replier import Outcome, RankedReply
from gieok.summarizer.text import asks

_TRIED_PER_BEAM = 8  # more than the beams need, as the filter refuses some
# A beam this many nats behind the best one is dropped. It would hold back the stream, and the
# next-utterance head could pick it over a fact that the model is sure of.
_BEAM_MARGIN = 3.0
# A live beam is taken to end with at most this much more next-utterance score than the leader.
_SCORE_TO_HOPE_FOR = 0.5


@dataclass(frozen=True)
class _Beam:
    ids: tuple[int, ...]
    log_probability: float
    node: int  # its last token, or its [CLS] once it has ended


class BeamSearch:
    """The search for one reply. Each beam that ends narrows it by one."""

    def __init__(
        self, reader: TreeReader, prompts: Prompts, context: Context, decoding: Decoding
    ) -> None:
        self._reader, self._prompts, self._decoding = reader, prompts, decoding
        self._filter = CopyFilter(context, prompts, decoding.ngram)
        self._is_from_memory = bool(context.memories) and asks(context.message)
        self.live = [_Beam((), 0.0, reader.tree.add(prompts.body(context))[-1])]
        self._ended: list[_Beam] = []
        self._prompt_tokens = len(reader.tree)
        self._limit, self._is_cut_short = decoding.limit_within(prompts.reply_limit), False

    def advance(self, log_probabilities: Floats) -> None:
        """Extend the live beams by one token, given a row of scores for each."""
        tried = _TRIED_PER_BEAM + self._decoding.beams
        tokens = log_probabilities.argpartition(-tried)[:, -tried:]
        values = np.take_along_axis(log_probabilities, tokens, 1)
        options = [
            (beam.log_probability + value, token, beam)
            for beam, row, ids in zip(self.live, values.tolist(), tokens.tolist(), strict=True)
            for value, token in zip(row, ids, strict=True)
            if token != self._prompts.end_id or reply_text(self._prompts, beam.ids)
        ]
        options.sort(key=lambda option: -option[0])
        allowed = [o for o in options if self._filter.allows(o[2].ids, o[1])] or options
        self.live = []
        for score, token, beam in allowed[: self._decoding.beams - len(self._ended)]:
            if score < allowed[0][0] - _BEAM_MARGIN:
                break
            if token == self._prompts.end_id:
                self._end(_Beam(beam.ids, score, beam.node))
                continue
            [node] = self._reader.tree.add([Token(token, State.AGENT)], beam.node)
            self.live.append(_Beam((*beam.ids, token), score, node))
        if self.live and len(self.live[0].ids) >= self._limit:
            # A reply that was cut short is the last resort.
            self._is_cut_short = not self._ended
            for beam in self.live if self._is_cut_short else []:
                self._end(beam)
            self.live = []

    def stop_if_decided(self) -> None:
        """Drop the live beams once none is on course to outrank the best one that has ended."""
        if self.live and self._ended:
            leader = self._leader()
            hope = self._decoding.next_utterance_weight * _SCORE_TO_HOPE_FOR
            if max(map(self._likelihood, self.live)) + hope < self._likelihood(leader):
                self.live = []

    def agreed(self) -> str:
        """The text that every surviving candidate starts with."""
        survivors = [*self.live, self._leader()] if self._ended else self.live
        columns = zip(*(beam.ids for beam in survivors), strict=False)
        shared = [column[0] for column in takewhile(lambda ids: len(set(ids)) == 1, columns)]
        return reply_text(self._prompts, shared)

    def outcome(self) -> Outcome:
        ranked = self._ranked()
        candidates = [
            RankedReply(reply_text(self._prompts, beam.ids), rank, self._likelihood(beam), score)
            for beam, rank, score in ranked
        ]
        return Outcome(candidates, self._prompt_tokens, len(ranked[0][0].ids), self._is_cut_short)

    def _leader(self) -> _Beam:
        return self._ranked()[0][0]

    def _ranked(self) -> list[tuple[_Beam, float, float]]:
        """The beams that have ended, with their ranks and scores, the best first."""
        nodes, weight = [beam.node for beam in self._ended], self._decoding.next_utterance_weight
        scores = self._reader.next_utterance_scores(nodes) if len(nodes) > 1 else [0.0]
        ranked = [
            (beam, self._likelihood(beam) + weight * score, score)
            for beam, score in zip(self._ended, scores, strict=True)
        ]
        return sorted(ranked, key=lambda entry: -entry[1])

    def _likelihood(self, beam: _Beam) -> float:
        # An answer hangs on one or two tokens, and a mean over its length would hide their doubt.
        return beam.log_probability / (1 if self._is_from_memory else len(beam.ids) + 1)

    def _end(self, beam: _Beam) -> None:
        [cls] = self._reader.tree.add([CLS], beam.node)
        self._ended.append(_Beam(beam.ids, beam.log_probability, cls))


def run_together(
    searches: Sequence[BeamSearch], reader: TreeReader, banned: NDArray[np.int64]
) -> Iterator[None]:
    """Advance all searches of one tree in the same passes, yielding after each."""
    while active := [search for search in searches if search.live]:
        nodes = [beam.node for search in active for beam in search.live]
        scores = reader.log_probabilities(nodes)
        scores[:, banned] = -math.inf
        shares = np.split(
            scores, np.cumsum([len(search.live) for search in active[:-1]], dtype=int)
        )
        for search, rows in zip(active, shares, strict=True):
            search.advance(rows)
        for search in active:
            search.stop_if_decided()
        yield
