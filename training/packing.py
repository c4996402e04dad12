"""Pack dialogues, with all their replies and distractors, into trees."""

import random
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from gieok.agent.model.prompt import PromptBuilder
from gieok.agent.model.tree import Candidate, TokenTree
from gieok.training.corpora.dialogue import Dialogue, Exchange

# Attention costs the square of this, and sharing has little left to gain.
_FULL_TREE = 900
# A tree this small, such as one message and its reply, takes in the next dialogue of its persona.
_SMALL_TREE = 200


@dataclass
class Pack:
    tree: TokenTree
    choices: list[list[Candidate]] = field(default_factory=list)  # the true reply first

    def add(self, exchange: Exchange, prompts: PromptBuilder) -> None:
        label = self.tree.add(prompts.body(exchange.context))[-1]
        replies = [prompts.reply(text) for text in (exchange.reply, *exchange.distractors)]
        self.choices.append([self.tree.add_candidate(r, label, prompts.end_id) for r in replies])


def pack(dialogues: Iterable[Dialogue], prompts: PromptBuilder) -> list[Pack]:
    packs: list[Pack] = []
    persona = None
    for dialogue in dialogues:
        for turn, exchange in enumerate(dialogue.exchanges):
            room = _FULL_TREE if turn else _SMALL_TREE
            if exchange.context.persona != persona or len(packs[-1].tree) > room:
                persona = exchange.context.persona
                packs.append(Pack(TokenTree(prompts.persona(persona))))
            packs[-1].add(exchange, prompts)
    return packs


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
