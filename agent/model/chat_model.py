"""The chat model as the agent and the evaluation use it: contexts in, replies and scores out."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Generic, TypeVar

import numpy as np

from gieok.agent.model.beam_search import BeamSearch, run_together
from gieok.agent.model.decoding import Decoding
from gieok.agent.model.engines.decoder import Decoder
from gieok.agent.model.language import LANGUAGES_FILE, language_of
from gieok.agent.model.prefixes import Prefixes
from gieok.agent.model.prompt import Context, PromptBuilder, Prompts
from gieok.agent.model.reader import TreeReader
from gieok.agent.model.replier import Writing
from gieok.summarizer.engine import has_cuda
from gieok.summarizer.hub import base_of, load_tokenizer, optional_json

SHIPPED = Path(__file__).parent.parent / "weights"
_PERSONAS_KEPT = 4
P = TypeVar("P", bound=Prompts)


@dataclass(frozen=True)
class Scores:
    """How the model rates one turn's candidates."""

    token_losses: list[float]  # of the first candidate, its end marker last
    ranks: list[float]  # of every candidate; higher is better


class SearchingModel(Generic[P]):
    """A decoder that replies by beam search, whatever the form of its prompts."""

    def __init__(self, name: str, decoder: Decoder, prompts: P) -> None:
        self.name, self.decoder, self.prompts = name, decoder, prompts
        unfit = prompts.unfit_ids(decoder.traits.vocabulary) - {prompts.end_id}
        self._banned = np.array(sorted(unfit), np.int64)
        self._prefixes = Prefixes()
        self._read_persona = lru_cache(_PERSONAS_KEPT)(lambda lines: TreeReader(decoder, lines))

    def reader(self, context: Context, earlier: TreeReader | None = None) -> TreeReader:
        """A reader for one reply, with all of its prompt that an `earlier` one has read."""
        persona = tuple(map(tuple, self.prompts.persona(context.persona)))
        if earlier is None or earlier.persona != persona:
            earlier = self._read_persona(persona)
        return earlier.pruned(self.prompts.body(context))

    def stream(self, context: Context, decoding: Decoding, key: Hashable = None) -> Writing:
        """Yield each piece of the reply as soon as all surviving candidates share it."""
        reader = self.reader(context, self._prefixes.take(key))
        search = BeamSearch(reader, self.prompts, context, decoding)
        sent = ""
        for _ in run_together([search], reader, self._banned):
            if search.live:
                text = search.agreed()
                yield text[len(sent) :]
                sent = text
        outcome = search.outcome()
        text = outcome.candidates[0].text
        if key is not None:
            history = (*context.history, context.message, text)
            following = replace(context, history=history, message="", memories=())
            self._prefixes.put(key, self.reader(following, reader))
        reader.rest()
        del reader, search  # their cache is large, and the caller may be slow to come back
        yield text[len(sent) :]
        return outcome

    def forget(self, key: Hashable) -> None:
        self._prefixes.take(key)


class ChatModel(SearchingModel[PromptBuilder]):
    decoding = Decoding()

    def __init__(self, name: str | Path | None = None, *, full_precision: bool = False) -> None:
        """Load the shipped weights, those from `gieok train chat`, or a plain decoder."""
        source = str(SHIPPED if name is None else name)
        self.base = base_of(source)
        decoder = load_decoder(source, full_precision)
        prompts = PromptBuilder(
            load_tokenizer(self.base), decoder.traits.start_id, decoder.traits.window
        )
        super().__init__("gieok" if name is None else source, decoder, prompts)
        self._languages = optional_json(source, LANGUAGES_FILE).get("languages")

    def speaks(self, message: str) -> bool:
        return not self._languages or language_of(message) in ("en", *self._languages)

    def replies(self, contexts: Sequence[Context], decoding: Decoding) -> list[str]:
        """Reply to several contexts that share a persona, in the same passes."""
        reader = self.reader(contexts[0])
        searches = [BeamSearch(reader, self.prompts, context, decoding) for context in contexts]
        for _ in run_together(searches, reader, self._banned):
            pass
        return [search.outcome().candidates[0].text for search in searches]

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


def load_decoder(name: str, full_precision: bool) -> Decoder:
    """It runs in int8, or in bfloat16 on CUDA, unless `full_precision` is asked for."""
    if full_precision or has_cuda():
        from gieok.agent.model.engines.in_torch import TorchDecoder

        return TorchDecoder(name, full_precision=full_precision)
    from gieok.agent.model.engines.int8 import Int8Decoder

    return Int8Decoder(name)
