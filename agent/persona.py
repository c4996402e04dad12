"""A persona: the sentences that the agent holds true of itself."""

import re
from collections.abc import Iterable
from pathlib import Path

from gieok.agent.limits import PERSONA_CHARS, check_text
from gieok.summarizer.errors import InputError
from gieok.summarizer.text import passages, sentences

DEFAULT_PERSONA = (
    "I'm Hana.",
    "I bake bread for a living.",
    "I live in Busan.",
    "I go hiking on my days off.",
)
_SENTENCE_CHARS = 300
_BULLET = re.compile(r"^[^\S\n]*(?:[-*•]|\d{1,2}[.)])[^\S\n]+", re.MULTILINE)


def persona_sentences(persona: str | Iterable[str], what: str = "the persona") -> tuple[str, ...]:
    """Take a paragraph, lines or a bulleted list, as one string or several."""
    try:
        text = persona if isinstance(persona, str) else "\n".join(persona)
    except TypeError as error:
        raise InputError(f"{what} must be a string or a list of strings") from error
    text = check_text(_BULLET.sub("", text), what, PERSONA_CHARS)
    return tuple(run for part in sentences(text) for run in passages([part], _SENTENCE_CHARS))


def read_persona(path: Path) -> tuple[str, ...]:
    what = f"the persona file {path}"
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(PERSONA_CHARS + 1)
    except OSError as error:
        raise InputError(f"cannot read {what}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{what} is not UTF-8 text: save it as UTF-8") from error
    return persona_sentences(check_text(text, what, PERSONA_CHARS), what)
