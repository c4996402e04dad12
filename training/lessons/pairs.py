"""Pairs of texts that teach the memory's judge, drawn from the lessons' material."""

import random
import tomllib
from collections.abc import Iterator, Sequence
from pathlib import Path

from gieok.agent.memory.judge import Pair, answer_pair, change_pair, fact_pair
from gieok.summarizer.text import asks, has_hangul, in_first_person, terms, words
from gieok.training.corpora.changes import Change, read_changes
from gieok.training.lessons.material import Entry, load_material
from gieok.training.lessons.questions import as_typed
from gieok.training.lessons.wording import fill

Labelled = tuple[Pair, bool]
_DATA = Path(__file__).parent / "data"
_WRITTEN_REPEATS = 2  # the written changes hold the hard cases
_FACTS = 2500
_NEWS = 9000


def built_in_changes() -> list[Change]:
    return [change for path in sorted(_DATA.glob("changes/*")) for change in read_changes(path)]


class PairWriter:
    def __init__(self, rng: random.Random) -> None:
        material = load_material()
        self._rng, self._lives = rng, material.lives
        self._material, self._chats = material, material.chats
        self._news = tomllib.loads((_DATA / "news.toml").read_text("utf-8"))["subject"]
        self._questions = tomllib.loads((_DATA / "questions.toml").read_text("utf-8"))
        messages = [message for chat in material.chats for message in chat["turns"][::2]]
        self._talk = [message for message in messages if not asks(message)]
        self._filler = [message for message in messages if len(terms(message)) < 2]
        self._small_talk = self._questions["small_talk"]
        self._to_agent = [
            m for m in messages if asks(m) and not in_first_person(m) and "you" in words(m)
        ]

    def pairs(self, changes: Sequence[Change]) -> list[Labelled]:
        """One draw. Each call pairs and words the material anew."""
        korean = [change.later for change in changes if has_hangul(change.later)]
        drawn = list(changes) * _WRITTEN_REPEATS
        for change in self._rng.sample(changes, len(changes) // 4):
            others = korean if has_hangul(change.later) else self._talk
            drawn.append(Change(change.earlier, self._rng.choice(others), False))
        drawn += [change for life in self._lives for change in self._changes(life["told"])]
        drawn += [change for _ in range(_NEWS) for change in self._plain_news()]
        labelled = [(change_pair(c.earlier, self._padded(c.later)), c.replaces) for c in drawn]
        labelled += [pair for life in self._lives for pair in self._answers(life["told"])]
        labelled += [pair for chat in self._chats for pair in self._uses(chat)]
        facts = [text for c in drawn if c.replaces for text in (c.earlier, c.later)]
        facts += [entry["said"] for life in self._lives for entry in life["told"]]
        labelled += [(fact_pair(text), True) for text in self._rng.sample(facts, _FACTS)]
        small_talk = [text for text in self._filler if not terms(text)] + self._small_talk
        return labelled + [(fact_pair(text), False) for text in small_talk]

    def _plain_news(self) -> Iterator[Change]:
        """Elsewhere "moved" and "new job" mostly mislead, and the judge would learn only that."""
        rng, subject = self._rng, self._rng.choice(self._news[:2] + self._news)

        def told(about: Entry, key: str, value: str) -> str:
            others = {
                pool: self._material.value(pool, rng) for pool in ("name", "relative", "pet_name")
            }
            text = fill(rng.choice(about[key]), x=value, **others)
            return text.lower().rstrip(".!") if rng.random() < 0.25 else text

        old, new = (self._material.value(subject["values"], rng) for _ in range(2))
        earlier, other = told(subject, "states", old), rng.choice(self._news)
        yield Change(earlier, told(subject, "near", new), False)
        if subject["news"]:
            yield Change(earlier, told(subject, "news", new), new != old)
        # A new employer may or may not be a new job.
        is_apart = {str(about["values"]) for about in (subject, other)} != {"job", "company"}
        if (
            other is not subject
            and other["news"]
            and is_apart
            and has_hangul(earlier) == has_hangul(other["news"][0])
        ):
            yield Change(
                earlier, told(other, "news", self._material.value(other["values"], rng)), False
            )

    def _uses(self, chat: Entry) -> Iterator[Labelled]:
        """A memory bears on a question whose reply draws on it, as good advice does."""
        memories = chat.get("memories", [])
        for message, reply in zip(chat["turns"][::2], chat["turns"][1::2], strict=True):
            if memories and asks(message) and in_first_person(message):
                new = set(terms(reply)) - set(terms(message))
                best = max(memories, key=lambda memory: len(new.intersection(terms(memory))))
                if new.intersection(terms(best)):
                    yield answer_pair(message, best), True

    def _changes(self, told: list[Entry]) -> Iterator[Change]:
        for entry in told:
            if "later" in entry:
                yield Change(entry["said"], entry["later"], "still" not in entry["now"])
                other = self._other(told, entry)
                yield Change(
                    other["said"], self._rng.choice((entry["later"], entry["said"])), False
                )

    def _answers(self, told: list[Entry]) -> Iterator[Labelled]:
        choose = self._rng.choice
        for entry in told:
            said = choose([entry[key] for key in ("said", "later") if key in entry])
            asked = choose(entry["ask"])
            wrong = [
                (asked, self._other(told, entry)["said"]),
                (asked, choose(self._talk)),
                (entry["near"][0], said),
                (choose(self._questions["unrelated"]), said),
                (choose(self._questions["unrelated"]), choose((said, choose(self._talk)))),
                (choose(self._to_agent), said),
            ]
            drawn = [(asked, said, True), *((*pair, False) for pair in self._rng.sample(wrong, 3))]
            if self._rng.random() < 0.08:
                question = choose(self._questions["open"])
                drawn += [(question, said, True), (question, choose(self._filler), False)]
            for question, memory, answers in drawn:
                yield answer_pair(as_typed(question, self._rng), self._padded(memory)), answers

    def _other(self, told: list[Entry], entry: Entry) -> Entry:
        return self._rng.choice([other for other in told if other is not entry])

    def _padded(self, text: str) -> str:
        """People wrap their news in small talk."""
        if has_hangul(text) or self._rng.random() > 0.15:
            return text
        parts = [text, self._rng.choice(self._filler)]
        return " ".join(self._rng.sample(parts, len(parts)))
