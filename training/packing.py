"""Pack a dialogue, with all its replies and distractors, into as few trees as will hold it."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from gieok.agent.model.prompt import PromptBuilder
from gieok.agent.model.tree import Candidate, TokenTree
from gieok.training.corpora.dialogue import Dialogue, Exchange

# Attention costs the square of this, and sharing has little left to gain.
_FULL_TREE = 900


@dataclass
class Pack:
    tree: TokenTree
    choices: list[list[Candidate]] = field(default_factory=list)  # the true reply first


def pack(dialogue: Dialogue, prompts: PromptBuilder) -> Iterator[Pack]:
    persona = prompts.persona(dialogue.exchanges[0].context.persona)
    current = Pack(TokenTree(persona))
    for exchange in dialogue.exchanges:
        if len(current.tree) > _FULL_TREE and current.choices:
            yield current
            current = Pack(TokenTree(persona))
        label = current.tree.add(prompts.body(exchange.context))[-1]
        replies = [prompts.reply(text) for text in (exchange.reply, *exchange.distractors)]
        current.choices.append(
            [current.tree.add_candidate(reply, label, prompts.end_id) for reply in replies]
        )
    yield current


def with_distractors(
    dialogues: Sequence[Dialogue], count: int, rng: random.Random
) -> list[Dialogue]:
    """Give each exchange `count` distractors: its own first, then other replies in its style."""
    replies = defaultdict(list)
    for dialogue in dialogues:
        for exchange in dialogue.exchanges:
            replies[exchange.context.tokenized].append(exchange.reply)

    def fill(exchange: Exchange) -> Exchange:
        drawn = rng.choices(replies[exchange.context.tokenized], k=2 * count)
        wrong = dict.fromkeys([*exchange.distractors, *drawn])
        wrong.pop(exchange.reply, None)
        return replace(exchange, distractors=tuple(wrong)[:count])

    return [replace(d, exchanges=tuple(map(fill, d.exchanges))) for d in dialogues]
