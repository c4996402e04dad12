"""Put a marked-up sentence in the first, second or third person, and type it as people do."""

import random
import re
from dataclasses import dataclass

_MARKUP = re.compile(r"<([^<>]+)>")
_PRONOUNS = ("I", "my", "me")


@dataclass(frozen=True)
class Person:
    verb_form: int  # its index in <am|are|is>
    pronouns: tuple[str, str, str]
    name: str | None = None


FIRST = Person(0, ("I", "my", "me"))
SECOND = Person(1, ("you", "your", "you"))


def third(name: str, female: bool) -> Person:
    return Person(2, ("she", "her", "her") if female else ("he", "his", "him"), name)


def render(template: str, person: Person, *, sentence: bool = True) -> str:
    """A named person is named once, then becomes a pronoun."""
    name = person.name

    def choose(match: re.Match[str]) -> str:
        nonlocal name
        if match[1] not in _PRONOUNS:
            forms = match[1].split("|")
            return (forms if len(forms) == 3 else [forms[0], *forms])[person.verb_form]
        if name is None:
            return person.pronouns[_PRONOUNS.index(match[1])]
        named, name = name, None
        return f"{named}'s" if match[1] == "my" else named

    text = _MARKUP.sub(choose, template)
    return text[0].upper() + text[1:] if sentence else text


def fill(template: str, **values: str) -> str:
    for slot, value in values.items():
        if value[:1].lower() in tuple("aeiou") and not value.lower().startswith(
            ("uni", "uk", "eu")
        ):
            template = re.sub(rf"\b([Aa]) (?={{{slot}}})", r"\1n ", template)
        template = template.replace(f"{{{slot}}}", value)
    return template


def contract(text: str, rng: random.Random) -> str:
    if rng.random() < 0.6:
        for long, short in (("I am ", "I'm "), ("You are ", "You're "), ("What is ", "What's ")):
            text = text.replace(long, short)
    return text


def type_casually(text: str, rng: random.Random) -> str:
    """Lower case, lost punctuation and slips of the finger, each some of the time."""
    text = contract(text, rng)
    if rng.random() < 0.35:
        text = text.lower()
        if rng.random() < 0.5:
            text = text.rstrip("?.").replace("'", "")
        if rng.random() < 0.15:
            text = re.sub(r"\byour\b", "ur", re.sub(r"\byou\b", "u", text))
    long_words = re.findall(r"\b[a-z]{6,}\b", text)
    if long_words and rng.random() < 0.08:
        word = rng.choice(long_words)
        lost = rng.randrange(2, len(word) - 1)
        text = text.replace(word, word[:lost] + word[lost + 1 :])
    return text
