"""One persona and one set of memories, with several questions that branch from them.

The questions differ in little but whose fact they ask for, or whether it was ever told. That
contrast is the lesson, and the shared context is encoded once for all of them.
"""

import random
from dataclasses import dataclass, replace

from gieok.agent.model.prompt import Context, Recalled
from gieok.training.corpora.dialogue import Dialogue, Exchange
from gieok.training.lessons.material import Entry, Fact, Material
from gieok.training.lessons.wording import FIRST, SECOND, Person, contract, render, type_casually

_QUESTIONS = 6
_EVERYDAY_TOPICS = ("name", "job", "job", "home city", "pet name", "hobby", "age", "favourite food")
_OWN_NAME_TOPICS = ("name", "nickname", "surname", "middle name")
_INTRODUCTIONS = ("I'm {}.", "My name is {}.", "I am {}.", "People call me {}.")
_LEAD_INS = ("Hi! ", "Hey, I'm back. ", "Quick one: ", "Ok. ", "Thanks. ", "Hello again. ", "So, ")
_INDIRECT = (
    "Do you remember {}?",
    "Remind me {}.",
    "Do you know {}?",
    "Can you tell me {}?",
    "Did I ever tell you {}?",
    "I wonder if you recall {}.",
)
_OVERVIEWS = (
    "What do you know about me?",
    "What do you remember about me?",
    "Tell me something about myself.",
    "What have I told you so far?",
    "Do you remember me?",
)
_UNTOLD = ("I don't know {}.", "I don't think you've told me {}.", "You haven't told me {}.")


@dataclass(frozen=True)
class _Question:
    message: str
    reply: str
    distractors: tuple[str, ...] = ()


class Scene:
    def __init__(self, material: Material, rng: random.Random) -> None:
        self._material, self._rng = material, rng
        self._persona: list[str] = []
        self._agent_facts: list[Fact] = []
        self._user_facts: list[Fact] = []
        self._memories: list[Recalled] = []
        self._questions: list[_Question] = []

    def dialogue(self) -> Dialogue:
        rng = self._rng
        self._cast_agent()
        kind = rng.random()
        if kind < 0.62:
            self._remember_facts(rng.choice((1, 2, 3, 3, 4, 5)))
        elif kind < 0.92:
            self._remember_stories()
            self._remember_facts(rng.choice((0, 0, 1, 2)))
        if kind < 0.92 and rng.random() < 0.2:
            self._remember_someone_else()
        rng.shuffle(self._questions)
        self._questions = self._questions[:4]
        extras = [*self._about_agent(), *self._about_untold(), *self._about_all(), self._news()]
        self._questions += rng.sample(extras, min(len(extras), _QUESTIONS - len(self._questions)))
        rng.shuffle(self._questions)

        context = Context(tuple(self._persona), "")
        exchanges = []
        for _ in range(rng.choice((0, 0, 1, 1, 2))):
            # Earlier answers, right or "I don't know", must not sway the next one.
            if rng.random() < 0.5:
                earlier = self._news()
                message = replace(context, message=earlier.message)
                exchanges.append(Exchange(message, earlier.reply))
            else:
                earlier = rng.choice([*self._questions, *extras[:-1]])
            context = replace(context, history=(*context.history, earlier.message, earlier.reply))
        context = replace(context, memories=tuple(self._memories))
        exchanges += [
            Exchange(replace(context, message=q.message), q.reply, q.distractors)
            for q in self._questions
        ]
        return Dialogue(tuple(exchanges), group="lessons")

    def _cast_agent(self) -> None:
        rng, material = self._rng, self._material
        if rng.random() < 0.8:
            name = material.draw(material.on("name")[0], rng)
            self._agent_facts.append(name)
            self._persona.append(rng.choice(_INTRODUCTIONS).format(name.x))
        for _ in range(rng.choice((1, 1, 2, 3))):
            fact = material.draw(self._any_entry(), rng)
            if all(fact.key[0] != other.key[0] for other in self._agent_facts):
                self._agent_facts.append(fact)
                wording = rng.choice((fact.entry["answer"], rng.choice(fact.entry["said"][:3])[0]))
                self._persona.append(contract(render(fact.fill(wording), FIRST), rng))

    def _any_entry(self) -> Entry:
        if self._rng.random() < 0.25:
            return self._rng.choice(self._material.on(self._rng.choice(_EVERYDAY_TOPICS)))
        return self._rng.choice(self._material.facts)

    def _confusable(self, facts: list[Fact]) -> Fact:
        """A fact that a search would return beside one of `facts`, or a careless reader mix up."""
        rng, entries = self._rng, self._material.facts
        if not facts or rng.random() < 0.3:
            return self._material.draw(self._any_entry(), rng)
        near = rng.choice(facts)
        index = entries.index(near.entry)
        same_kind = [entry for entry in entries if entry["x"] == near.entry["x"]]
        choices = (
            self._material.on(near.key[0]),
            same_kind,
            entries[max(index - 3, 0) : index + 4],
        )
        fact = self._material.draw(rng.choice(rng.choice(choices)), rng)
        if fact.entry.get("y") == near.entry.get("y") and fact.key[0] != near.key[0]:
            return replace(fact, y=near.y)
        return fact

    def _remember_facts(self, count: int) -> None:
        rng = self._rng
        while len(self._user_facts) < count:
            fact = self._confusable(self._user_facts + self._agent_facts)
            if any(fact.key == other.key for other in self._user_facts):
                continue
            message = fact.fill(rng.choice(fact.entry["said"])[0])
            wrong = [other for other in self._agent_facts if other.key == fact.key]
            if "changed" in fact.entry and rng.random() < 0.2:
                self._memories.append(Recalled(message))
                wrong, fact = [fact], self._material.rival(fact, rng)
                message = fact.fill(rng.choice(fact.entry["changed"]))
            summary = Recalled(contract(render(fact.field("answer"), FIRST), rng))
            form = rng.random()
            if form < 0.2:
                # A value is copied as it was typed: guessing its capitals garbles rare names.
                message, fact = message.lower(), replace(fact, x=fact.x.lower())
            if form > 0.85:
                self._memories.append(summary)
            elif self._user_facts and rng.random() < 0.3:
                earlier = self._memories.pop().text
                joint = (
                    " " if earlier[-1] in ".!?" else rng.choice((". ", ", ", " and ", ". Also, "))
                )
                self._memories.append(Recalled(earlier + joint + message))
            else:
                self._memories += [Recalled(message), summary][: 2 if form > 0.65 else 1]
            self._user_facts.append(fact)
            self._ask_user_fact(fact, wrong)

    def _ask_user_fact(self, fact: Fact, wrong: list[Fact]) -> None:
        rng = self._rng
        answer = self._answer(fact, SECOND)
        wrong = [*wrong, *(replace(fact, x=other.x) for other in self._user_facts[-2:-1])]
        distractors = [
            *(self._answer(other, SECOND) for other in wrong),
            self._untold(fact, SECOND),
        ]
        distractors.insert(rng.randrange(3), self._answer(fact, FIRST))
        self._questions.append(_Question(self._ask(fact, FIRST), answer, tuple(distractors)))
        if rng.random() < 0.15:
            is_true = "changed" not in fact.entry or rng.random() < 0.5
            claim = fact if is_true else self._material.rival(fact, rng)
            yes, no = (f"{word}, {answer[0].lower()}{answer[1:]}" for word in ("Yes", "No"))
            message = type_casually(render(claim.field("check"), FIRST), rng)
            reply, other = (yes, no) if is_true else (no, yes)
            self._questions.append(_Question(message, reply, (other,)))

    def _remember_stories(self) -> None:
        rng = self._rng
        people = [self._material.someone(rng) for _ in range(2)]
        casts: list[list[Person | None]] = [[None], [None], [*people], [None, people[0]]]
        cast = rng.choice(casts)
        for story in rng.sample(self._material.stories, rng.choice((1, 2, 2, 3))):
            teller = rng.choice(cast)
            self._memories.append(Recalled(story["said"], teller.name if teller else None))
            for question, answer in story["asks"]:
                message = type_casually(render(question, teller or FIRST), rng)
                wrong = (render(answer, FIRST), "I don't think you've told me that.")
                self._questions.append(_Question(message, render(answer, teller or SECOND), wrong))
        untold = rng.choice(self._material.stories)
        if all(untold["said"] != memory.text for memory in self._memories):
            question, answer = rng.choice(untold["asks"])
            teller = rng.choice(cast)
            message = type_casually(render(question, teller or FIRST), rng)
            invented = render(answer, teller or SECOND)
            self._questions.append(_Question(message, _UNTOLD[1].format("that"), (invented,)))

    def _remember_someone_else(self) -> None:
        rng, person = self._rng, self._material.someone(self._rng)
        fact = self._confusable(self._user_facts)
        if fact.key[0] in _OWN_NAME_TOPICS:
            return
        wording = rng.choice((fact.entry["answer"], rng.choice(fact.entry["said"])[0]))
        memory = Recalled(render(fact.fill(wording), FIRST), person.name)
        self._memories.insert(rng.randint(0, len(self._memories)), memory)
        wrong = (self._answer(fact, SECOND),)
        self._questions.append(
            _Question(self._ask(fact, person), self._answer(fact, person), wrong)
        )
        if all(fact.key[0] != own.key[0] for own in self._user_facts):
            self._questions.append(
                _Question(self._ask(fact, FIRST), self._untold(fact, SECOND), wrong)
            )

    def _about_agent(self) -> list[_Question]:
        questions = []
        user_topics = {fact.key[0]: fact for fact in self._user_facts}
        own = sorted(
            self._agent_facts, key=lambda f: (f.key[0] not in user_topics, self._rng.random())
        )
        for fact in own[:2]:
            clash = user_topics.get(fact.key[0])
            wrong = (self._answer(clash, FIRST) if clash else self._answer(fact, SECOND),)
            questions.append(_Question(self._ask(fact, SECOND), self._answer(fact, FIRST), wrong))
        lacking = [f for f in self._user_facts if all(f.key[0] != o.key[0] for o in own)]
        if lacking and self._rng.random() < 0.6:
            fact = self._rng.choice(lacking)
            wrong = (self._answer(fact, FIRST),)
            questions.append(_Question(self._ask(fact, SECOND), fact.field("dodge"), wrong))
        return questions

    def _about_untold(self) -> list[_Question]:
        rng, questions = self._rng, []
        for fact in (rng.choice(self._agent_facts), self._confusable(self._user_facts)):
            if all(fact.key != told.key for told in self._user_facts):
                near = replace(fact, x=rng.choice([fact, *self._user_facts]).x)
                reply, wrong = self._untold(fact, SECOND), (self._answer(near, SECOND),)
                questions.append(_Question(self._ask(fact, FIRST), reply, wrong))
        return questions

    def _about_all(self) -> list[_Question]:
        if self._rng.random() > 0.25 or (self._memories and not self._user_facts):
            return []
        known = " ".join(self._answer(fact, SECOND) for fact in self._user_facts[:3])
        wrong = " ".join(self._answer(fact, SECOND) for fact in self._agent_facts[:2])
        reply = known or "You haven't told me about yourself yet. I'd love to hear!"
        return [_Question(type_casually(self._rng.choice(_OVERVIEWS), self._rng), reply, (wrong,))]

    def _news(self) -> _Question:
        """A statement, which calls for a reaction and not for a memory."""
        if self._rng.random() < 0.35:
            story = self._rng.choice(self._material.stories)
            return _Question(story["said"], story["reaction"])
        taken = {fact.key[0] for fact in self._user_facts}
        told: list[list[str]] = []
        while len(told) < (2 if self._rng.random() < 0.3 else 1):
            fact = self._material.draw(self._any_entry(), self._rng)
            if fact.key[0] not in taken:
                taken.add(fact.key[0])
                told.append([fact.fill(text) for text in self._rng.choice(fact.entry["said"])])
        return _Question(" ".join(message for message, _ in told), told[-1][1])

    def _ask(self, fact: Fact, person: Person) -> str:
        rng = self._rng
        # Where there may be two pets or two relatives, the question must say which.
        asks = [ask for ask in fact.entry["ask"] if "{y}" in ask or not fact.y]
        question = render(fact.fill(rng.choice(asks)), person)
        if (
            person != SECOND
            and rng.random() < 0.25
            and ("{y}" in fact.entry["about"] or not fact.y)
        ):
            about = render(fact.field("about"), person, sentence=False)
            question = rng.choice(_INDIRECT).format(about)
        if rng.random() < 0.1:
            question = rng.choice(_LEAD_INS) + question
        elif rng.random() < 0.1:
            question = question.replace("?", " again?")
        return type_casually(question, rng)

    def _answer(self, fact: Fact, person: Person) -> str:
        return (
            render(fact.field("answer"), person)
            .replace("I am ", "I'm ")
            .replace("You are ", "You're ")
        )

    def _untold(self, fact: Fact, person: Person) -> str:
        return self._rng.choice(_UNTOLD).format(render(fact.field("about"), person, sentence=False))
