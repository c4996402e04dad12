"""Pack dialogues, with all their replies and distractors, into trees."""

import random
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from gieok.agent.model.prompt import PromptBuilder
from gieok.agent.model.tree import Layout, TokenTree
from gieok.training.corpora.dialogue import Dialogue, Exchange

# Attention costs the square of this, and sharing has little left to gain.
_FULL_TREE = 900
# A tree this small, such as one message and its reply, takes in the next dialogue of its persona.
_SMALL_TREE = 200


@dataclass(frozen=True)
class Pack:
    layout: Layout
    predictors: list[int]  # the nodes whose outputs predict `targets`
    targets: list[int]  # the token ids of the true replies
    choices: list[list[int]]  # each exchange's [CLS] nodes, the true reply's first


def pack(dialogues: Iterable[Dialogue], prompts: PromptBuilder) -> Iterator[Pack]:
    packer, persona = None, None
    for dialogue in dialogues:
        for turn, exchange in enumerate(dialogue.exchanges):
            if not prompts.memories_fit(exchange.context.memories):
                continue  # an answer from a memory that was dropped would teach it to invent
            room = _FULL_TREE if turn else _SMALL_TREE
            if packer is None or exchange.context.persona != persona or len(packer.tree) > room:
                if packer:
                    yield packer.finish()
                persona = exchange.context.persona
                packer = _Packer(persona, prompts)
            packer.add(exchange)
    if packer:
        yield packer.finish()


class _Packer:
    def __init__(self, persona: Sequence[str], prompts: PromptBuilder) -> None:
        self.tree, self._prompts = TokenTree(prompts.persona(persona)), prompts
        self._predictors: list[int] = []
        self._targets: list[int] = []
        self._choices: list[list[int]] = []

    def add(self, exchange: Exchange) -> None:
        tree, prompts = self.tree, self._prompts
        label = tree.add(prompts.body(exchange.context))[-1]
        texts = (exchange.reply, *exchange.distractors)
        candidates = [tree.add_candidate(prompts.reply(t), label, prompts.end_id) for t in texts]
        self._predictors += candidates[0].predictors
        self._targets += candidates[0].targets
        self._choices.append([candidate.cls for candidate in candidates])

    def finish(self) -> Pack:
        return Pack(self.tree.layout(), self._predictors, self._targets, self._choices)


def with_distractors(
    dialogues: Sequence[Dialogue], count: int, rng: random.Random, among: Sequence[Dialogue] = ()
) -> list[Dialogue]:
    """Give each exchange `count` distractors: its own first, then other replies in its style.

    Those come from `dialogues` and from `among`.
    """
    replies = defaultdict(list)
    for dialogue in (*dialogues, *among):
        for exchange in dialogue.exchanges:
            replies[exchange.context.tokenized].append(exchange.reply)

    def fill(exchange: Exchange) -> Exchange:
        drawn = rng.choices(replies[exchange.context.tokenized], k=2 * count)
        wrong = dict.fromkeys([*exchange.distractors, *drawn])
        wrong.pop(exchange.reply, None)
        return replace(exchange, distractors=tuple(wrong)[:count])

    return [replace(d, exchanges=tuple(map(fill, d.exchanges))) for d in dialogues]
