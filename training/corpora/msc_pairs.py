"""What the memory's judge learns from real talk: which turns hold a fact, and that few change."""

import random
from collections.abc import Sequence

from gieok.agent.memory.judge import Pair, change_pair, fact_pair
from gieok.summarizer.text import sentences, statements, terms
from gieok.training.corpora.msc_facts import Meeting


def talk_pairs(meetings: Sequence[Meeting], rng: random.Random) -> list[tuple[Pair, bool]]:
    """Within one meeting, a person's turns on one subject all but never replace each other."""
    pairs = []
    for meeting in meetings:
        told = [" ".join(statements(text)) for text in meeting.texts]
        turns = [index for index, text in enumerate(told) if text]
        for has_fact in (True, False, False):
            if alike := [index for index in turns if bool(meeting.facts[index]) == has_fact]:
                pairs.append((fact_pair(_as_typed(told[rng.choice(alike)], rng)), has_fact))
        for index in rng.sample(turns, min(len(turns), 5)):
            earlier = rng.choice([told[index], *sentences(meeting.facts[index])])
            about = set(terms(earlier))
            if later := meeting.texts[index + 2 :: 2]:
                nearest = max(later, key=lambda text: len(about.intersection(terms(text))))
                shown = rng.choice([nearest, *sentences(nearest)[:2]])
                pairs.append((change_pair(earlier, _as_typed(shown, rng)), False))
    return pairs


def _as_typed(text: str, rng: random.Random) -> str:
    """Or the judge would take the corpus's tidy style for the sign of its labels."""
    return text.lower().rstrip(".!").replace("'", "") if rng.random() < 0.35 else text
