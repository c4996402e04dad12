"""A written chat, with memories as a search would recall them, and bad company as distractors."""

import random

from gieok.agent.model.prompt import PromptBuilder, Recalled
from gieok.summarizer.text import asks, is_question, sentences, terms
from gieok.training.corpora.dialogue import Dialogue, dialogue_of
from gieok.training.lessons.material import Entry

_MOST_MEMORIES = 6


def free_chat(chat: Entry, rng: random.Random) -> Dialogue:
    messages, replies = chat["turns"][::2], chat["turns"][1::2]
    if len(messages) != len(replies):
        raise ValueError(f"the chat that ends with {messages[-1]!r} lacks its last reply")
    memories, distractors = [], []
    for turn, (message, reply) in enumerate(zip(messages, replies, strict=True)):
        past = chat.get("memories", []) + messages[: max(turn - PromptBuilder.fewest_in_view, 0)]
        memories.append(_recall(past, message, reply, rng))
        distractors.append(_bad_replies(chat["persona"], replies, turn, rng))
    return dialogue_of(
        chat["persona"], chat["turns"], memories=memories, distractors=distractors, as_typed=True
    )


def _recall(past: list[str], message: str, reply: str, rng: random.Random) -> list[Recalled]:
    """What the exchange touches on, among others that it must leave alone."""
    topic = set(terms(f"{message} {reply}"))
    shared = {text: len(topic.intersection(terms(text))) for text in past if terms(text)}
    ranked = sorted(shared, key=lambda text: (-shared[text], rng.random()))
    related = sum(map(bool, shared.values()))
    count = rng.choice((0, 2, 4, 6) if asks(message) else (0, 0, 1, 2))
    chosen = ranked[: min(max(count, related), _MOST_MEMORIES)]
    return [Recalled(text) for text in shared if text in chosen]


def _bad_replies(
    persona: list[str], replies: list[str], turn: int, rng: random.Random
) -> list[str]:
    """Against random replies alone, the head learns to reward any word of the persona or chat."""
    opening = sentences(replies[turn])[0]
    bad = [rng.choice(replies[:turn] or replies), rng.choice(replies)]
    answered = [part for r in replies[:turn][-2:] for part in sentences(r) if is_question(part)]
    if answered:
        bad.insert(0, f"{opening} {rng.choice(answered)}")
    own = [fact for fact in persona if fact.startswith(("I ", "I'm ", "My "))]
    if own:
        bad.insert(0, f"{opening} {rng.choice(own)}")
    return bad
