"""Measure a chat model on dialogues, with the input and the decoding that users get."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from tqdm import tqdm

from gieok.agent.model.chat_model import ChatModel
from gieok.agent.model.decoding import Decoding
from gieok.training.corpora.dialogue import Dialogue
from gieok.training.evaluation import metrics

_TURNS_PER_TREE = 10  # attention grows with the square of a tree


@dataclass(frozen=True)
class TurnResult:
    dialogue: int
    message: str
    truth: str
    token_losses: list[float]  # of the true reply, its end marker last
    hit: bool | None  # None where the file lists no candidates
    reply: str | None  # None where none was generated
    f1: float | None


def measure_turns(
    model: ChatModel, dialogues: Sequence[Dialogue], decoding: Decoding | None
) -> Iterator[TurnResult]:
    """With no `decoding`, the turns are scored and no reply is generated."""
    total = sum(len(dialogue.exchanges) for dialogue in dialogues)
    with tqdm(total=total, desc="evaluating", unit="turn") as bar:
        for number, dialogue in enumerate(dialogues, 1):
            for start in range(0, len(dialogue.exchanges), _TURNS_PER_TREE):
                turns = dialogue.exchanges[start : start + _TURNS_PER_TREE]
                scored = model.score([(t.context, (t.reply, *t.distractors)) for t in turns])
                replies: Sequence[str | None] = [None] * len(turns)
                if decoding:
                    replies = model.replies([turn.context for turn in turns], decoding)
                for turn, scores, reply in zip(turns, scored, replies, strict=True):
                    hit = metrics.is_hit(scores.ranks) if turn.distractors else None
                    f1 = None if reply is None else metrics.word_f1(reply, turn.reply)
                    message, losses = turn.context.message, scores.token_losses
                    yield TurnResult(number, message, turn.reply, losses, hit, reply, f1)
                bar.update(len(turns))


def stripped(dialogue: Dialogue, *, memories: bool, distractors: bool) -> Dialogue:
    """Without the parts that are marked True."""
    exchanges = list(dialogue.exchanges)
    if memories:
        exchanges = [replace(e, context=replace(e.context, memories=())) for e in exchanges]
    if distractors:
        exchanges = [replace(e, distractors=()) for e in exchanges]
    return replace(dialogue, exchanges=tuple(exchanges))


def chat_report(results: Sequence[TurnResult]) -> dict[str, float | None]:
    """A figure is None where the turns lack what it needs: candidates, or generated replies."""
    truths, losses = [r.truth for r in results], [r.token_losses for r in results]
    words = sum(len(truth.split()) for truth in truths)
    by_dialogue: dict[int, list[str]] = {}
    for result in results:
        if result.reply is not None:
            by_dialogue.setdefault(result.dialogue, []).append(result.reply)
    groups = list(by_dialogue.values())
    replies = [reply for group in groups for reply in group]
    constant = metrics.best_constant_reply(truths)
    return {
        "ppl": metrics.perplexity(sum(map(sum, losses)), sum(map(len, losses))),
        "ppl_per_word": metrics.perplexity(sum(sum(reply[:-1]) for reply in losses), words),
        "hits_at_1": metrics.percent([result.hit for result in results]),
        "f1": metrics.percent([result.f1 for result in results]),
        "constant_reply_f1": metrics.percent(
            [metrics.word_f1(constant, truth) for truth in truths]
        ),
        "distinct_2": 100 * metrics.distinct_bigrams(replies) if replies else None,
        "repeated_replies": 100 * metrics.repeated_share(groups) if replies else None,
        "examples": len(results),
    }
