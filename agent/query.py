"""What a message asks, as far as the choice of memories depends on it."""

import re
from dataclasses import dataclass

from gieok.summarizer.text import asks, in_first_person, is_question, sentences, words

_ADVICE = re.compile(r"\b(?:should|could|shall) (?:i|we)\b|\b(?:i|we) (?:should|could)\b", re.I)
_TERSE_WORDS = 10
_TERSE = re.compile(
    r"^(?:wh?at(?! an? )|where|which|who|how (?:many|much|old|long|i)|kindly|please|state|remind)\b"
    r"|^(?:the )?\w+ of my\b|\w (?:wh?at|where|who|which|is|called|named|pls)$"
    r"|^my(?: (?!(?:is|was|are|has|\w+ed)\b)\S+){1,3}$"
)


@dataclass(frozen=True)
class Query:
    message: str
    asks: bool
    about_user: bool
    for_advice: bool


def query_of(message: str, previous_reply: str) -> Query:
    """A fragment such as "my job" asks, unless it may be the answer to a question."""
    may_be_terse = not asks(previous_reply)
    questions = [s for s in sentences(message) if is_question(s) or (may_be_terse and _is_terse(s))]
    about_user = any(map(in_first_person, questions))
    return Query(message, bool(questions), about_user, any(map(_ADVICE.search, questions)))


def _is_terse(sentence: str) -> bool:
    said = words(sentence)
    return len(said) <= _TERSE_WORDS and bool(_TERSE.search(" ".join(said)))
