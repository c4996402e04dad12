"""The checks on what callers pass in."""

from dataclasses import replace
from datetime import datetime

from gieok.summarizer.errors import InputError
from gieok.summarizer.turn import Turn

MESSAGE_CHARS = 20_000
PERSONA_CHARS = 200_000
NAME_CHARS = 256


def storable(text: str) -> str:
    """PostgreSQL cannot store a NUL."""
    return text.replace("\0", " ")


def check_text(text: object, what: str, limit: int) -> str:
    if not isinstance(text, str):
        raise InputError(f"{what} must be a string, not {type(text).__name__}")
    if len(text) > limit:
        raise InputError(f"{what} is too long: the limit is {limit:,} characters")
    if not storable(text).strip():
        raise InputError(f"{what} is empty")
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise InputError(f"{what} is not valid UTF-8 text") from error
    return text


def check_message(text: object) -> str:
    return check_text(text, "the message", MESSAGE_CHARS)


def check_name(name: object, what: str) -> str:
    if "\0" in (checked := check_text(name, what, NAME_CHARS)):
        raise InputError(f"{what} holds a NUL character")
    return checked


def check_count(count: object, what: str) -> int:
    if not isinstance(count, int) or count < 0:
        raise InputError(f"{what} must be a whole number, at least 0, not {count!r}")
    return count


def check_turn(turn: object, what: str) -> Turn:
    if not isinstance(turn, Turn):
        raise InputError(f"{what} must be a Turn, not {type(turn).__name__}")
    check_text(turn.text, f"the text of {what}", MESSAGE_CHARS)
    check_name(turn.speaker, f"the speaker of {what}")
    if turn.time is not None and not (
        isinstance(turn.time, datetime) and 1 < turn.time.year < 9999
    ):
        raise InputError(f"the time of {what} must be a datetime, of the years 2 to 9998")
    if turn.id is not None:
        check_name(turn.id, f"the id of {what}")
    return replace(turn, text=storable(turn.text))
