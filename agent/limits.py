"""The checks on what callers pass in."""

from gieok.summarizer.errors import InputError

MESSAGE_CHARS = 20_000
PERSONA_CHARS = 4_000
NAME_CHARS = 256


def check_text(text: object, what: str, limit: int) -> str:
    if not isinstance(text, str):
        raise InputError(f"{what} must be a string, not {type(text).__name__}")
    if len(text) > limit:
        raise InputError(f"{what} is too long: the limit is {limit:,} characters")
    if not text.strip():
        raise InputError(f"{what} is empty")
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise InputError(f"{what} is not valid UTF-8 text") from error
    return text


def check_message(text: object) -> str:
    return check_text(text, "the message", MESSAGE_CHARS)


def check_name(name: object, what: str) -> str:
    return check_text(name, what, NAME_CHARS)
