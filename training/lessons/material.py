"""The lessons' data files, and facts drawn from them."""

import random
import tomllib
from dataclasses import dataclass, replace
from importlib.resources import files
from importlib.resources.abc import Traversable
from typing import Any

from gieok.training.lessons.wording import Person, fill, third

Entry = dict[str, Any]
_PROPER_NAMES = ("name", "surname", "pet_name", "city")
_EVERYDAY_TOPICS = ("name", "job", "job", "home city", "pet name", "hobby", "age", "favourite food")


@dataclass(frozen=True)
class Fact:
    """An entry with its slots filled: `x` is the answer, and `y` says which thing it is about."""

    entry: Entry
    x: str
    y: str

    @property
    def key(self) -> tuple[str, str]:
        """Two facts of one person with the same key would answer the same question."""
        return self.entry["topic"], self.y

    def fill(self, template: str) -> str:
        return fill(template, x=self.x, y=self.y)

    def field(self, name: str) -> str:
        return self.fill(self.entry[name])


@dataclass(frozen=True)
class Material:
    facts: list[Entry]
    stories: list[Entry]
    chats: list[Entry]
    lives: list[Entry]
    pools: dict[str, list[str]]

    def draw(self, entry: Entry, rng: random.Random) -> Fact:
        return Fact(entry, self.value(entry["x"], rng), self.value(entry.get("y", [""]), rng))

    def any_fact(self, rng: random.Random) -> Fact:
        is_everyday = rng.random() < 0.25
        entries = self.on(rng.choice(_EVERYDAY_TOPICS)) if is_everyday else self.facts
        return self.draw(rng.choice(entries), rng)

    def rival(self, fact: Fact, rng: random.Random) -> Fact:
        """The same fact with another value."""
        while (value := self.value(fact.entry["x"], rng)).lower() == fact.x.lower():
            pass
        return replace(fact, x=value)

    def value(self, pool: str | list[str], rng: random.Random) -> str:
        if isinstance(pool, list):
            return str(rng.choice(pool))
        value = rng.choice(self.pools[pool])
        if pool in _PROPER_NAMES and rng.random() < 0.2:
            # A made-up name can only be copied, never guessed.
            value = value[:3].strip() + rng.choice(self.pools["name"])[2:].lower()
        return value

    def someone(self, rng: random.Random) -> Person:
        female = rng.random() < 0.5
        return third(rng.choice(self.pools["female_name" if female else "male_name"]), female)

    def on(self, topic: str) -> list[Entry]:
        return [entry for entry in self.facts if entry["topic"] == topic]


def load_material() -> Material:
    data = files(__package__) / "data"

    def entries(folder: str, table: str) -> list[Entry]:
        paths = sorted((data / folder).iterdir(), key=lambda path: path.name)
        return [entry for path in paths for entry in _read(path)[table]]

    pools = _read(data / "pools.toml")
    pools["name"] = pools["female_name"] + pools["male_name"]
    stories = _read(data / "stories.toml")["story"]
    chats, lives = entries("chats", "chat"), entries("lives", "life")
    return Material(entries("facts", "fact"), stories, chats, lives, pools)


def _read(path: Traversable) -> dict[str, Any]:
    return tomllib.loads(path.read_text("utf-8"))
