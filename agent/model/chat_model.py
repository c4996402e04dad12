"""The chat model as the agent and the evaluation use it: contexts in, replies and scores out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from gieok.agent.model.beam_search import BeamSearch, run_together
from gieok.agent.model.decoding import Decoding
from gieok.agent.model.engines.decoder import Decoder
from gieok.agent.model.prompt import Context, PromptBuilder
from gieok.agent.model.reader import TreeReader
from gieok.summarizer.engine import has_cuda
from gieok.summarizer.hub import base_of, load_tokenizer

SHIPPED = Path(__file__).parent.parent / "weights"
_PERSONAS_KEPT = 4


@dataclass(frozen=True)
class Scores:
    """How the model rates one turn's candidates."""

    token_losses: list[float]  # of the first candidate, its end marker last
    ranks: list[float]  # of every candidate; higher is better


class ChatModel:
    def __init__(self, name: str | Path | None = None, *, full_precision: bool = False) -> None:
        """Load the shipped weights, those from `gieok train chat`, or a plain decoder.

        It runs in int8, or in bfloat16 on CUDA, unless `full_precision` is asked for.
        """
        name = str(SHIPPED if name is None else name)
        self.base = base_of(name)
        self.decoder = _load_decoder(name, full_precision)
        traits = self.decoder.traits
        self.prompts = PromptBuilder(load_tokenizer(self.base), traits.start_id, traits.window)
        self._banned = self._tokens_unfit_for_a_reply(traits.vocabulary)
        self._read_persona = lru_cache(_PERSONAS_KEPT)(
            lambda persona: TreeReader(self.decoder, self.prompts.persona(persona))
        )

    def reader(self, context: Context, earlier: TreeReader | None = None) -> TreeReader:
        """A reader for one reply, with all of its prompt that an `earlier` one has read."""
        if earlier is None or earlier.persona != self.prompts.persona(context.persona):
            earlier = self._read_persona(tuple(context.persona))
        return earlier.pruned(self.prompts.body(context))

    def stream(
        self, context: Context, decoding: Decoding, reader: TreeReader | None = None
    ) -> Iterator[str]:
        """Yield each piece of the reply as soon as all surviving candidates share it."""
        reader = reader or self.reader(context)
        search = BeamSearch(reader, self.prompts, context, decoding)
        sent = ""
        for _ in run_together([search], reader, self._banned):
            text = search.agreed() if search.live else search.best()
            if not search.live:
                reader.rest()
            if len(text) > len(sent):
                yield text[len(sent) :]
                sent = text

    def replies(self, contexts: Sequence[Context], decoding: Decoding) -> list[str]:
        """Reply to several contexts that share a persona, in the same passes."""
        reader = self.reader(contexts[0])
        searches = [BeamSearch(reader, self.prompts, context, decoding) for context in contexts]
        for _ in run_together(searches, reader, self._banned):
            pass
        return [search.best() for search in searches]

    def score(self, turns: Sequence[tuple[Context, Sequence[str]]]) -> Iterator[Scores]:
        """Rate each turn's candidates.

        They are ranked by the next-utterance head or, where there is none, by likelihood.
        """
        has_head, reader = self.decoder.traits.has_head, None
        for context, texts in turns:
            reader = self.reader(context, reader)
            label = reader.tree.add(self.prompts.body(context))[-1]
            candidates = [
                reader.tree.add_candidate(self.prompts.reply(text), label, self.prompts.end_id)
                for text in texts
            ]
            losses = [
                -reader.log_probabilities(c.predictors)[range(len(c.targets)), c.targets]
                for c in candidates[: 1 if has_head else None]
            ]
            if has_head:
                ranks = reader.next_utterance_scores([c.cls for c in candidates])
            else:
                ranks = [-loss.mean().item() for loss in losses]
            yield Scores(losses[0].tolist(), ranks)

    def _tokens_unfit_for_a_reply(self, vocabulary: int) -> NDArray[np.int64]:
        """Special and unused tokens, which decode to nothing, and other ways to break a line."""
        pieces = self.prompts.tokenizer.decode_batch([[id_] for id_ in range(vocabulary)])
        unfit = {id_ for id_, piece in enumerate(pieces) if piece.splitlines() != [piece]}
        return np.array(sorted(unfit - {self.prompts.end_id}), np.int64)


def _load_decoder(name: str, full_precision: bool) -> Decoder:
    if full_precision or has_cuda():
        from gieok.agent.model.engines.in_torch import TorchDecoder

        return TorchDecoder(name, full_precision=full_precision)
    from gieok.agent.model.engines.int8 import Int8Decoder

    return Int8Decoder(name)
