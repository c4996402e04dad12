"""Scripted people, their questions, and the judgement of an answer."""

import re
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gieok.summarizer.files import reading
from gieok.summarizer.text import has_hangul, sentences, words

_DATA = Path(__file__).parent / "data"
BUILT_IN = {"en": _DATA / "people.toml", "ko": _DATA / "people_ko.toml"}
KINDS = ("recall", "changed", "untold", "persona")
_AGENT_WORDS = frozenset(words("i my mine we our 나 나는 난 내 내가 나의 저 저는 제 제가 저의"))
_USER_WORDS = frozenset(words("you your yours 너 너는 네가 너의 당신 당신은 당신의 당신이"))
_DOES_NOT_KNOW = re.compile(
    r"(?:n't|\bnot|\bnever|\bcannot)\b.{0,30}\b"
    r"(?:know|told|tell|said|say|mention|share|recall|remember|sure|access|information)"
    r"|\bno (?:idea|information|record)"
    r"|모르|몰라|모릅|알 수 없|알지 못|(?:정보|기억|적)[가이는은]? (?:없|안 나)"
    r"|(?:말씀|말|알려|언급).{0,8}(?:않았|않으셨|안 했)"
)


@dataclass(frozen=True)
class Question:
    kind: str
    ask: str
    right: list[str]  # any one of them proves the answer
    rivals: list[str]

    def is_answered_by(self, reply: str) -> bool:
        """Right: the right value, no rival one, and the right person. Untold: it says so."""
        if any(_position(words(reply), rival) is not None for rival in self.rivals):
            return False
        if self.kind == "untold":
            return _does_not_know(reply)
        wrong_owner = _USER_WORDS if self.kind == "persona" else _AGENT_WORDS
        return any(
            _owner(words(sentence), position) not in wrong_owner and not _does_not_know(sentence)
            for sentence in sentences(reply)
            for value in self.right
            if (position := _position(words(sentence), value)) is not None
        )

    def is_held_by(self, text: str) -> bool:
        return any(_position(words(text), value) is not None for value in self.right)


@dataclass(frozen=True)
class Person:
    persona: list[str]  # the agent's
    conversations: list[list[str]]
    questions: list[Question]


def read_people(path: Path) -> list[Person]:
    with reading(path, "a file of scripted people") as text:
        return [_person(entry) for entry in tomllib.loads(text)["person"]]


def _person(entry: dict[str, Any]) -> Person:
    questions = [Question(**fields) for fields in entry["questions"]]
    for question in questions:
        if question.kind not in KINDS:
            raise ValueError(f"the kind {question.kind!r} is not one of {', '.join(KINDS)}")
    lists = [*entry["conversations"], *(v for q in questions for v in (q.right, q.rivals))]
    if not all(isinstance(value, list) for value in lists):
        raise ValueError("each conversation, `right` and `rivals` must be a list")
    return Person(entry["persona"], entry["conversations"], questions)


def _position(said: list[str], value: str) -> int | None:
    wanted, bare = words(value), [word.removesuffix("'s") for word in said]
    if has_hangul(value):  # Korean joins its particles to the word
        return next((n for n, word in enumerate(said) if word.startswith(wanted[0])), None)
    for start in range(len(said)):
        if wanted in (said[start : start + len(wanted)], bare[start : start + len(wanted)]):
            return start
    return None


def _owner(said: list[str], position: int) -> str | None:
    """The last pronoun before the value ("I know you keep bees"), or else the first after it."""
    nearest_first = [word.partition("'")[0] for word in said[:position][::-1] + said[position:]]
    return next((word for word in nearest_first if word in _AGENT_WORDS | _USER_WORDS), None)


def _does_not_know(text: str) -> bool:
    return bool(_DOES_NOT_KNOW.search(" ".join(words(text))))
