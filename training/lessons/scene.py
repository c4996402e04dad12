"""One persona and one set of memories, with several questions that branch from them.

The questions differ in little but whose fact they ask for, or whether it was ever told. That
contrast is the lesson, and the shared context is encoded once for all of them.
"""

import random
from dataclasses import replace

from gieok.agent.model.prompt import Context, Recalled
from gieok.training.corpora.dialogue import Dialogue
from gieok.training.lessons.cast import Cast
from gieok.training.lessons.material import Fact, Material
from gieok.training.lessons.questions import Question, answer, ask, branches, untold
from gieok.training.lessons.wording import FIRST, SECOND, Person, contract, render, type_casually

_QUESTIONS = 6
_OWN_NAME_TOPICS = ("name", "nickname", "surname", "middle name")
_OVERVIEWS = (
    "What do you know about me?",
    "What do you remember about me?",
    "Tell me something about myself.",
    "What have I told you so far?",
    "Do you remember me?",
)


class Scene:
    def __init__(self, material: Material, rng: random.Random) -> None:
        self._material, self._rng = material, rng
        self._cast = Cast(material, rng)
        self._user_facts: list[Fact] = []
        self._memories: list[Recalled] = []
        self._questions: list[Question] = []

    def dialogue(self) -> Dialogue:
        rng = self._rng
        kind = rng.random()
        if kind < 0.62:
            self._remember_facts(rng.choice((1, 2, 3, 4, 5, 6, 6)))
        elif kind < 0.92:
            self._remember_stories()
            self._remember_facts(rng.choice((0, 1, 2, 3)))
        if kind < 0.92 and rng.random() < 0.2:
            self._remember_someone_else()
        rng.shuffle(self._questions)
        self._questions = self._questions[:4]
        extras = [
            *self._cast.questions(self._user_facts),
            *self._about_untold(),
            *self._about_all(),
            self._news(),
        ]
        self._questions += rng.sample(extras, min(len(extras), _QUESTIONS - len(self._questions)))
        rng.shuffle(self._questions)

        context = Context(self._cast.persona, "")
        exchanges = []
        for _ in range(rng.choice((0, 0, 1, 2, 3))):
            # Earlier answers, right or "I don't know", must not sway the next one.
            if rng.random() < 0.5:
                earlier = self._news()
                exchanges += branches(context, [earlier])
            else:
                earlier = rng.choice([*self._questions, *extras[:-1]])
            context = replace(context, history=(*context.history, earlier.message, earlier.reply))
        context = replace(context, memories=tuple(self._memories))
        exchanges += branches(context, self._questions)
        return Dialogue(tuple(exchanges), group="lessons")

    def _confusable(self, facts: list[Fact]) -> Fact:
        """A fact that a search would return beside one of `facts`, or a careless reader mix up."""
        rng, entries = self._rng, self._material.facts
        if not facts or rng.random() < 0.3:
            return self._material.any_fact(rng)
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
            fact = self._confusable(self._user_facts + self._cast.facts)
            if any(fact.key == other.key for other in self._user_facts):
                continue
            message = fact.fill(rng.choice(fact.entry["said"])[0])
            wrong = [other for other in self._cast.facts if other.key == fact.key]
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
        right = answer(fact, SECOND)
        wrong = [*wrong, *(replace(fact, x=other.x) for other in self._user_facts[-2:-1])]
        distractors = [
            *(answer(other, SECOND) for other in wrong),
            untold(fact, rng),
        ]
        distractors.insert(rng.randrange(3), answer(fact, FIRST))
        self._questions.append(Question(ask(fact, FIRST, rng), right, tuple(distractors)))
        if rng.random() < 0.15:
            is_true = "changed" not in fact.entry or rng.random() < 0.5
            claim = fact if is_true else self._material.rival(fact, rng)
            yes, no = (f"{word}, {right[0].lower()}{right[1:]}" for word in ("Yes", "No"))
            message = type_casually(render(claim.field("check"), FIRST), rng)
            reply, other = (yes, no) if is_true else (no, yes)
            self._questions.append(Question(message, reply, (other,)))

    def _remember_stories(self) -> None:
        rng = self._rng
        people = [self._material.someone(rng) for _ in range(2)]
        casts: list[list[Person | None]] = [[None], [None], [*people], [None, people[0]]]
        cast = rng.choice(casts)
        for story in rng.sample(self._material.stories, rng.choice((1, 2, 2, 3))):
            teller = rng.choice(cast)
            self._memories.append(Recalled(story["said"], teller.name if teller else None))
            for question, reply in story["asks"]:
                message = type_casually(render(question, teller or FIRST), rng)
                wrong = (render(reply, FIRST), "I don't think you've told me that.")
                self._questions.append(Question(message, render(reply, teller or SECOND), wrong))
        other = rng.choice(self._material.stories)
        if all(other["said"] != memory.text for memory in self._memories):
            question, reply = rng.choice(other["asks"])
            teller = rng.choice(cast)
            message = type_casually(render(question, teller or FIRST), rng)
            invented = render(reply, teller or SECOND)
            self._questions.append(Question(message, untold("that", rng), (invented,)))

    def _remember_someone_else(self) -> None:
        rng, person = self._rng, self._material.someone(self._rng)
        fact = self._confusable(self._user_facts)
        if fact.key[0] in _OWN_NAME_TOPICS:
            return
        wording = rng.choice((fact.entry["answer"], rng.choice(fact.entry["said"])[0]))
        memory = Recalled(render(fact.fill(wording), FIRST), person.name)
        self._memories.insert(rng.randint(0, len(self._memories)), memory)
        wrong = (answer(fact, SECOND),)
        self._questions.append(Question(ask(fact, person, rng), answer(fact, person), wrong))
        if all(fact.key[0] != own.key[0] for own in self._user_facts):
            self._questions.append(Question(ask(fact, FIRST, rng), untold(fact, rng), wrong))

    def _about_untold(self) -> list[Question]:
        rng, questions = self._rng, []
        for fact in (rng.choice(self._cast.facts), self._confusable(self._user_facts)):
            if all(fact.key != told.key for told in self._user_facts):
                near = replace(fact, x=rng.choice([fact, *self._user_facts]).x)
                reply, wrong = untold(fact, rng), (answer(near, SECOND),)
                questions.append(Question(ask(fact, FIRST, rng), reply, wrong))
        return questions

    def _about_all(self) -> list[Question]:
        if self._rng.random() > 0.25 or (self._memories and not self._user_facts):
            return []
        known = " ".join(answer(fact, SECOND) for fact in self._user_facts[:3])
        wrong = " ".join(answer(fact, SECOND) for fact in self._cast.facts[:2])
        reply = known or "You haven't told me about yourself yet. I'd love to hear!"
        return [Question(type_casually(self._rng.choice(_OVERVIEWS), self._rng), reply, (wrong,))]

    def _news(self) -> Question:
        """A statement, which calls for a reaction and not for a memory."""
        if self._rng.random() < 0.35:
            story = self._rng.choice(self._material.stories)
            return Question(story["said"], story["reaction"])
        taken = {fact.key[0] for fact in self._user_facts}
        told: list[list[str]] = []
        while len(told) < (2 if self._rng.random() < 0.3 else 1):
            fact = self._material.any_fact(self._rng)
            if fact.key[0] not in taken:
                taken.add(fact.key[0])
                told.append([fact.fill(text) for text in self._rng.choice(fact.entry["said"])])
        return Question(" ".join(message for message, _ in told), told[-1][1])
