"""A persona: the sentences that the agent holds true of itself."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from gieok.agent.limits import MESSAGE_CHARS, NAME_CHARS, PERSONA_CHARS, check_text
from gieok.agent.personas.cards import PNG_SIGNATURE, Card, card_in_json, card_in_png
from gieok.summarizer.errors import InputError
from gieok.summarizer.files import parsing
from gieok.summarizer.text import has_hangul, one_line, passages, sentences

_SENTENCE_CHARS = 300
_FILE_BYTES = 64_000_000  # a card's picture takes most
_BULLET = re.compile(r"^[^\S\n]*(?:[-*•]|\d{1,2}[.)])[^\S\n]+", re.MULTILINE)
_CHARACTER = re.compile(r"\{\{char\}\}|<(?:bot|char)>", re.IGNORECASE)
_USER = re.compile(r"\{\{user\}\}|<user>", re.IGNORECASE)
# A card that was copied from a page may bring its code fence, or a comment.
_BEFORE_JSON = re.compile(r'\s*+(?:(?:```|//).*+\s*+)*+(?=\{\s*["}])')


@dataclass(frozen=True)
class Persona:
    sentences: tuple[str, ...]  # the first stays in every prompt
    name: str = ""
    greeting: str = ""

    def for_user(self, name: str | None) -> Self:
        """With the name in place of {{user}}."""
        said = tuple(addressed(sentence, name) for sentence in self.sentences)
        return replace(self, sentences=said, greeting=addressed(self.greeting, name))

    def __iter__(self) -> Iterator[str]:
        return iter(self.sentences)


PersonaSource = Persona | Path | str | Iterable[str]


def addressed(text: str, name: str | None) -> str:
    return _USER.sub(lambda _: one_line(name or "User"), text)


def persona_of(source: PersonaSource, what: str = "the persona") -> Persona:
    """Take a file, or a paragraph, lines or a bulleted list, as one string or several."""
    if isinstance(source, Persona):
        return source
    if isinstance(source, Path):
        return read_persona(source)
    try:
        text = source if isinstance(source, str) else "\n".join(source)
    except TypeError as error:
        raise InputError(f"{what} must be a string, a list of strings or a Path") from error
    check_text(text, what, PERSONA_CHARS)
    return Persona(_sentences(_CHARACTER.sub("The bot", text), what))


def read_persona(path: str | Path, name: str | None = None) -> Persona:
    """Read plain text or a character card. Errors call the file `name`."""
    what = f"the persona file {name or path}"
    with parsing(what, "a character card"), Path(path).open("rb") as file:
        if len(content := file.read(_FILE_BYTES + 1)) > _FILE_BYTES:
            raise InputError(f"it is over {_FILE_BYTES // 10**6} MB")
        if content.startswith(PNG_SIGNATURE):
            return _from_card(card_in_png(content))
        if before := _BEFORE_JSON.match(text := content.decode("utf-8-sig")):
            return _from_card(card_in_json(text[before.end() :].rstrip().rstrip("`")))
    return persona_of(text, what)


def _from_card(card: Card) -> Persona:
    name = one_line(check_text(card.name, "its name", NAME_CHARS))
    called = one_line(card.nickname)[:NAME_CHARS] or name
    if len(card.text) > PERSONA_CHARS or len(card.greeting) > MESSAGE_CHARS:
        raise InputError(
            f"its text is over {PERSONA_CHARS:,} characters, or its greeting {MESSAGE_CHARS:,}"
        )
    text, greeting = (_CHARACTER.sub(lambda _: called, part) for part in (card.text, card.greeting))
    naming = f"내 이름은 {name}입니다." if has_hangul(name) else f"My name is {name}."
    said = _sentences(text, "its text") if text.strip() else ()
    if greeting.strip():
        check_text(greeting, "its greeting", 2 * MESSAGE_CHARS)
    return Persona((naming, *said), name, greeting.strip())


def _sentences(text: str, what: str) -> tuple[str, ...]:
    parts = sentences(check_text(_BULLET.sub("", text), what, 2 * PERSONA_CHARS))
    return tuple(run for part in parts for run in passages([part], _SENTENCE_CHARS))
