"""Questions about facts, their answers, and several of them as branches of one context."""

import random
from collections.abc import Iterable
from dataclasses import dataclass, replace

from gieok.agent.model.prompt import Context
from gieok.training.corpora.dialogue import Exchange
from gieok.training.lessons.material import Fact
from gieok.training.lessons.wording import SECOND, Person, render, type_casually

_LEAD_INS = ("Hi! ", "Hey, I'm back. ", "Quick one: ", "Ok. ", "Thanks. ", "Hello again. ", "So, ")
_INDIRECT = (
    "Do you remember {}?",
    "Remind me {}.",
    "Do you know {}?",
    "Can you tell me {}?",
    "Did I ever tell you {}?",
    "I wonder if you recall {}.",
)
# They open alike, so that the wordings of not knowing do not split its probability.
_UNTOLD = ("I don't know {}.", "I don't think you've told me {}.")


@dataclass(frozen=True)
class Question:
    message: str
    reply: str
    distractors: tuple[str, ...] = ()


def branches(context: Context, questions: Iterable[Question]) -> list[Exchange]:
    return [
        Exchange(replace(context, message=q.message), q.reply, q.distractors) for q in questions
    ]


def ask(fact: Fact, person: Person, rng: random.Random) -> str:
    # Where there may be two pets or two relatives, the question must say which.
    asks = [template for template in fact.entry["ask"] if "{y}" in template or not fact.y]
    question = render(fact.fill(rng.choice(asks)), person)
    if person != SECOND and rng.random() < 0.25 and ("{y}" in fact.entry["about"] or not fact.y):
        about = render(fact.field("about"), person, sentence=False)
        question = rng.choice(_INDIRECT).format(about)
    return as_typed(question, rng)


def as_typed(question: str, rng: random.Random) -> str:
    if rng.random() < 0.1:
        question = rng.choice(_LEAD_INS) + question
    elif rng.random() < 0.1 and "again" not in question:
        question = question.replace("?", " again?")
    return type_casually(question, rng)


def answer(fact: Fact, person: Person) -> str:
    text = render(fact.field("answer"), person)
    return text.replace("I am ", "I'm ").replace("You are ", "You're ")


def untold(about: str | Fact, rng: random.Random) -> str:
    if isinstance(about, Fact):
        about = render(about.field("about"), SECOND, sentence=False)
    return rng.choice(_UNTOLD).format(about)
