"""LoCoMo: long conversations, and questions with the turns that answer them."""

import re
from dataclasses import dataclass
from itertools import count, takewhile
from pathlib import Path
from typing import Any

from dateutil.parser import parse

from gieok.summarizer import Turn
from gieok.summarizer.files import json_records, reading

_UNANSWERABLE = 5  # the category whose questions have no answer in the text
_TURN_ID = re.compile(r"D\d+:\d+")


@dataclass(frozen=True)
class Question:
    text: str
    category: int
    evidence: frozenset[str]  # ids of turns


@dataclass(frozen=True)
class Conversation:
    turns: list[Turn]
    questions: list[Question]


def read_conversations(path: Path) -> list[Conversation]:
    with reading(path, "a LoCoMo file") as text:
        conversations = [_conversation(record) for record in json_records(text)]
        if not any(conversation.questions for conversation in conversations):
            raise ValueError("no question names a turn as its evidence")
        return conversations


def _conversation(record: dict[str, Any]) -> Conversation:
    meetings, turns = record["conversation"], []
    for name in takewhile(meetings.__contains__, (f"session_{n}" for n in count(1))):
        time = parse(meetings[f"{name}_date_time"])
        turns += [Turn(t["speaker"], t["text"], time, t["dia_id"]) for t in meetings[name]]
    ids = {turn.id for turn in turns}
    questions = []
    for asked in record["qa"]:
        # Some ids are run together, and some name no turn.
        evidence = frozenset(filter(ids.__contains__, _TURN_ID.findall(str(asked["evidence"]))))
        if evidence and (category := int(asked["category"])) != _UNANSWERABLE:
            questions.append(Question(asked["question"], category, evidence))
    return Conversation(turns, questions)
