"""Measure the whole agent: people talk to it, it restarts, and they ask what it remembers."""

import shutil
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from tqdm import tqdm

from gieok.agent import Agent
from gieok.agent.memory.records import KINDS as MEMORY_KINDS
from gieok.agent.memory.records import Kind
from gieok.agent.model.prompt import Context, PromptBuilder
from gieok.agent.model.replier import Replier
from gieok.agent.recall import as_recalled
from gieok.training.evaluation.metrics import percent
from gieok.training.evaluation.people import KINDS, Person

_USER = "user"


@dataclass(frozen=True)
class Answer:
    person: int
    recall: Kind | None  # the one kind of memory that the prompt could hold
    kind: str
    question: str
    memories: list[str]
    memory_tokens: int | None  # not counted for an instruct model
    retrieved: bool  # whether a memory that was shown holds the right value
    reply: str
    right: bool
    baseline_reply: str | None
    baseline_right: bool | None


def ask_people(
    open_agent: Callable[[list[str], Path], Agent],
    people: Sequence[Person],
    baseline: Replier | None,
    by_kind: bool = False,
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
            for recall in (None, *(MEMORY_KINDS if by_kind else ())):
                copy = Path(shutil.copy(store, Path(folder, f"{recall}.db")))
                with open_agent(person.persona, copy) as agent:
                    agent.recall = recall
                    yield from _ask(agent, number, person, None if recall else baseline)


def _ask(agent: Agent, number: int, person: Person, baseline: Replier | None) -> Iterator[Answer]:
    for question in person.questions:
        reply = agent.reply(question.ask, user=_USER)
        recalled, prompts = as_recalled(reply.memories, question.ask), agent.model.prompts
        prompted = None
        if baseline:
            context = Context(agent.persona.sentences, question.ask, memories=tuple(recalled))
            prompted = "".join(baseline.stream(context, replace(baseline.decoding, max_tokens=40)))
        yield Answer(
            number,
            agent.recall,
            question.kind,
            question.ask,
            [hit.text for hit in reply.memories],
            prompts.memory_tokens(recalled) if isinstance(prompts, PromptBuilder) else None,
            any(question.is_held_by(hit.text) for hit in reply.memories),
            reply.text,
            question.is_answered_by(reply.text),
            prompted,
            None if prompted is None else question.is_answered_by(prompted),
        )


def memory_report(answers: Sequence[Answer]) -> dict[str, float | None]:
    """The percentage of right answers of each kind, and the mean size of the memories shown."""
    report: dict[str, float | None] = {}
    for recall in dict.fromkeys(answer.recall for answer in answers):
        some = [answer for answer in answers if answer.recall == recall]
        only = f"{recall}_only_" if recall else ""
        for prefix in ("", "baseline_"):
            for kind in KINDS:
                marks = [getattr(a, f"{prefix}right") for a in some if a.kind == kind]
                if (share := percent(marks)) is not None:
                    report[only + prefix + kind] = share
        told = [a.retrieved for a in some if a.kind in ("recall", "changed")]
        sizes = [a.memory_tokens for a in some if a.memory_tokens is not None]
        report[f"{only}retrieved"] = percent(told)
        report[f"{only}memory_tokens"] = fmean(sizes) if sizes else None
    return report | {"examples": sum(answer.recall is None for answer in answers)}
