"""Measure the whole agent: people talk to it, it restarts, and they ask what it remembers."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from tqdm import tqdm

from gieok.agent import Agent
from gieok.training.evaluation.metrics import percent
from gieok.training.evaluation.people import KINDS, Person
from gieok.training.evaluation.prompted import PromptedModel

_USER = "user"


@dataclass(frozen=True)
class Answer:
    person: int
    kind: str
    question: str
    memories: list[str]
    reply: str
    right: bool
    baseline_reply: str | None
    baseline_right: bool | None


def ask_people(
    open_agent: Callable[[list[str], Path], Agent],
    people: Sequence[Person],
    baseline: PromptedModel | None,
) -> Iterator[Answer]:
    """`open_agent` takes a persona and a store. It is called anew for each conversation."""
    for number, person in enumerate(tqdm(people, "evaluating", unit="person"), 1):
        with TemporaryDirectory() as folder:
            store = Path(folder) / "memory.db"
            for conversation in person.conversations:
                with open_agent(person.persona, store) as agent:
                    for message in conversation:
                        agent.reply(message, user=_USER)
                    agent.end_session(user=_USER)
            with open_agent(person.persona, store) as agent:
                for question in person.questions:
                    reply = agent.reply(question.ask, user=_USER)
                    prompted = None
                    if baseline:
                        prompted = baseline.reply(person.persona, reply.memories, question.ask)
                    yield Answer(
                        number,
                        question.kind,
                        question.ask,
                        [hit.text for hit in reply.memories],
                        reply.text,
                        question.is_answered_by(reply.text),
                        prompted,
                        None if prompted is None else question.is_answered_by(prompted),
                    )


def memory_report(answers: Sequence[Answer]) -> dict[str, float | None]:
    """The percentage of right answers of each kind."""
    report: dict[str, float | None] = {}
    for prefix in ("", "baseline_"):
        for kind in KINDS:
            marks = [getattr(a, f"{prefix}right") for a in answers if a.kind == kind]
            if (share := percent(marks)) is not None:
                report[prefix + kind] = share
    return report | {"examples": len(answers)}
