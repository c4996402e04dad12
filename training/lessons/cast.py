"""A persona made of facts, so that a lesson can ask the agent about itself."""

import random
from collections.abc import Sequence

from gieok.training.lessons.material import Fact, Material
from gieok.training.lessons.questions import Question, answer, ask
from gieok.training.lessons.wording import FIRST, SECOND, Person, contract, render

_INTRODUCTIONS = ("<I> <am|are|is> {}.", "<my> name is {}.", "People call <me> {}.")
_SHE, _HE = Person(2, ("she", "her", "her")), Person(2, ("he", "his", "him"))


class Cast:
    def __init__(self, material: Material, rng: random.Random) -> None:
        self._rng = rng
        self.facts: list[Fact] = []
        # People write a persona as "I am", "You are" or "She is".
        [person] = rng.choices((FIRST, SECOND, _SHE, _HE), (16, 2, 1, 1))
        wordings = []
        if rng.random() < 0.8:
            self.facts.append(material.draw(material.on("name")[0], rng))
            wordings.append(rng.choice(_INTRODUCTIONS).format(self.facts[0].x))
        for _ in range(rng.choice((1, 2, 2, 3, 4, 6))):
            fact = material.any_fact(rng)
            if all(fact.key[0] != other.key[0] for other in self.facts):
                self.facts.append(fact)
                is_chatty = person == FIRST and rng.random() < 0.5
                wording = rng.choice(fact.entry["said"][:3])[0] if is_chatty else None
                wordings.append(fact.fill(wording or fact.entry["answer"]))
        self.persona = tuple(contract(render(wording, person), rng) for wording in wordings)

    def questions(self, user_facts: Sequence[Fact] = ()) -> list[Question]:
        """About the agent, and first where the user has a fact on the same topic."""
        rng, questions = self._rng, []
        user_topics = {fact.key[0]: fact for fact in user_facts}
        own = sorted(self.facts, key=lambda f: (f.key[0] not in user_topics, rng.random()))
        for fact in own[:2]:
            clash = user_topics.get(fact.key[0])
            wrong = (answer(clash, FIRST) if clash else answer(fact, SECOND),)
            questions.append(Question(ask(fact, SECOND, rng), answer(fact, FIRST), wrong))
        lacking = [f for f in user_facts if all(f.key[0] != o.key[0] for o in own)]
        if lacking and rng.random() < 0.6:
            fact = rng.choice(lacking)
            wrong = (answer(fact, FIRST),)
            questions.append(Question(ask(fact, SECOND, rng), fact.field("dodge"), wrong))
        return questions
