"""The chat model as the agent and the evaluation use it: contexts in, replies and scores out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from transformers import AutoModelForCausalLM

from gieok.agent.model.beam_search import BeamSearch, run_together
from gieok.agent.model.decoding import Decoding
from gieok.agent.model.network import ChatNetwork
from gieok.agent.model.prompt import Context
from gieok.agent.model.reader import TreeReader
from gieok.summarizer.pretrained import default_device, fast_dtype, load_tuned

SHIPPED = Path(__file__).parent.parent / "weights"


@dataclass(frozen=True)
class Scores:
    """How the model rates one turn's candidates."""

    token_losses: list[float]  # of the first candidate, its end marker last
    ranks: list[float]  # of every candidate; higher is better


class ChatModel:
    def __init__(self, name: str | Path | None = None, *, full_precision: bool = False) -> None:
        """Load the shipped weights, those from `gieok train chat`, or a plain decoder.

        It runs in bfloat16 where the hardware has that, unless `full_precision` is asked for.
        """
        name = str(SHIPPED if name is None else name)
        dtype = torch.float32 if full_precision else fast_dtype()
        decoder, self.base = load_tuned(AutoModelForCausalLM, name, dtype)
        self.network = ChatNetwork(decoder, self.base)
        self.network.additions.load(name).to(dtype)
        self.network.to(default_device()).eval()
        self.prompts = self.network.prompts
        self._banned = self._tokens_unfit_for_a_reply(decoder.config.vocab_size)

    def stream(self, context: Context, decoding: Decoding) -> Iterator[str]:
        """Yield each piece of the reply as soon as all surviving candidates share it."""
        reader = TreeReader(self.network, context.persona)
        search = BeamSearch(reader, self.prompts, context, decoding)
        sent = ""
        for _ in run_together([search], reader, self._banned):
            text = search.agreed() if search.live else search.best()
            if len(text) > len(sent):
                yield text[len(sent) :]
                sent = text

    def replies(self, contexts: Sequence[Context], decoding: Decoding) -> list[str]:
        """Reply to several contexts that share a persona, in the same passes."""
        reader = TreeReader(self.network, contexts[0].persona)
        searches = [BeamSearch(reader, self.prompts, context, decoding) for context in contexts]
        for _ in run_together(searches, reader, self._banned):
            pass
        return [search.best() for search in searches]

    def score(self, turns: Sequence[tuple[Context, Sequence[str]]]) -> Iterator[Scores]:
        """Rate each turn's candidates. The turns share a persona.

        They are ranked by the next-utterance head or, where there is none, by likelihood.
        """
        has_head = bool(self.network.additions.head.any())
        reader = TreeReader(self.network, turns[0][0].persona)
        for context, texts in turns:
            label = reader.tree.add(self.prompts.body(context))[-1]
            size = len(reader.tree)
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
            reader.truncate(size)

    def _tokens_unfit_for_a_reply(self, vocabulary: int) -> torch.Tensor:
        """Special and unused tokens, which decode to nothing, and other ways to break a line."""
        pieces = self.prompts.tokenizer.decode_batch([[id_] for id_ in range(vocabulary)])
        unfit = {id_ for id_, piece in enumerate(pieces) if piece.splitlines() != [piece]}
        return torch.tensor(sorted(unfit - {self.prompts.end_id}), dtype=torch.long)
