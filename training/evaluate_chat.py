"""Measure a chat model on dialogues, with the input and the decoding that users get."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from tqdm import tqdm

from gieok.agent.model.chat_model import ChatModel
from gieok.agent.model.decoding import Decoding
from gieok.summarizer.errors import InputError
from gieok.training.corpora.dialogue import Dialogue
from gieok.training.metrics import is_hit, perplexity, word_f1

_TURNS_PER_TREE = 10  # attention grows with the square of a tree


@dataclass(frozen=True)
class ChatReport:
    ppl: float  # per token, the end marker included
    ppl_per_word: float  # the end marker left out; an upper bound on ConvAI2's official figure
    hits_at_1: float | None  # None where the file lists no candidates
    f1: float
    examples: int
    base_model: str


def evaluate_chat(
    model: ChatModel, dialogues: Sequence[Dialogue], decoding: Decoding
) -> ChatReport:
    exchanges = [exchange for dialogue in dialogues for exchange in dialogue.exchanges]
    words = sum(len(exchange.reply.split()) for exchange in exchanges)
    if not words:
        raise InputError("the dialogues hold no reply to measure against")
    losses: list[list[float]] = []
    hits: list[bool] = []
    overlaps: list[float] = []
    with tqdm(total=len(exchanges), desc="evaluating", unit="turn") as bar:
        for dialogue in dialogues:
            for start in range(0, len(dialogue.exchanges), _TURNS_PER_TREE):
                turns = dialogue.exchanges[start : start + _TURNS_PER_TREE]
                for scores in model.score([(t.context, (t.reply, *t.distractors)) for t in turns]):
                    losses.append(scores.token_losses)
                    if len(scores.ranks) > 1:
                        hits.append(is_hit(scores.ranks))
                guesses = model.replies([turn.context for turn in turns], decoding)
                overlaps += map(word_f1, guesses, [turn.reply for turn in turns])
                bar.update(len(turns))
    return ChatReport(
        ppl=perplexity(sum(map(sum, losses)), sum(map(len, losses))),
        ppl_per_word=perplexity(sum(sum(reply[:-1]) for reply in losses), words),
        hits_at_1=100 * fmean(hits) if hits else None,
        f1=100 * fmean(overlaps),
        examples=len(exchanges),
        base_model=model.base,
    )
