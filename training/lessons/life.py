"""Some of one person's messages as memories, and questions about those and about the rest.

A question is answerable in one scene and untold in the next, so only reading can tell which.
"""

import random
from collections.abc import Sequence

from gieok.agent.model.prompt import Context, Recalled
from gieok.training.corpora.dialogue import Dialogue
from gieok.training.lessons.cast import Cast
from gieok.training.lessons.material import Entry, Material
from gieok.training.lessons.questions import Question, as_typed, branches, untold

_ENTRIES_SHOWN = (1, 2, 3, 4, 4, 5, 5, 5, 6, 6, 7)
_ANSWERABLE, _NEAR, _HIDDEN = 4, 2, 1  # questions of each kind


def life_scene(life: Entry, material: Material, rng: random.Random) -> Dialogue:
    entries = rng.sample(life["told"], len(life["told"]))
    count = rng.choice(_ENTRIES_SHOWN)
    shown, hidden = entries[:count], entries[count:]
    messages: list[str] = []
    answerable = [_show(entry, messages, rng) for entry in shown]
    if len(messages) > 2 and rng.random() < 0.2:
        start = rng.randrange(len(messages) - 1)
        first, second = messages[start : start + 2]
        messages[start : start + 2] = [first + (" " if first[-1] in ".!?" else ". ") + second]

    questions = rng.sample(answerable, min(count, _ANSWERABLE))
    for entry, told in list(zip(shown, answerable, strict=True))[:_NEAR]:
        questions.append(_unanswerable(entry["near"], told.reply, rng))
    for entry in hidden[:_HIDDEN]:
        asked = rng.choice(entry["ask"]), entry["about"]
        questions.append(_unanswerable(asked, entry["answer"], rng))
    cast = Cast(material, rng)
    about_agent = cast.questions()
    questions += about_agent[: rng.randrange(2)]

    # Memories are recalled anew for each message, so earlier answers had others to go on.
    earlier = [_show(entry, [], rng) for entry in hidden[_HIDDEN:]] + about_agent[1:]
    earlier += [_unanswerable(entry["near"], "", rng) for entry in hidden[:2]]
    earlier = rng.sample(earlier, min(len(earlier), rng.choice((0, 1, 2, 3, 3))))
    history = tuple(text for question in earlier for text in (question.message, question.reply))
    context = Context(cast.persona, "", history, tuple(map(Recalled, messages)))
    return Dialogue(tuple(branches(context, questions)), group="lessons")


def _show(entry: Entry, messages: list[str], rng: random.Random) -> Question:
    """Put the entry's message, its later one or both among `messages`, and ask about it."""
    said, reply, wrong = [entry["said"]], entry["answer"], [untold(entry["about"], rng)]
    if "later" in entry and rng.random() < 0.8:
        said = [*said, entry["later"]][rng.random() < 0.12 :]
        reply = entry["now"]
        wrong.insert(0, entry["answer"])
    places = sorted(rng.sample(range(len(messages) + len(said)), len(said)))
    for place, text in zip(places, said, strict=True):
        messages.insert(place, text)
    return Question(as_typed(rng.choice(entry["ask"]), rng), reply, tuple(wrong))


def _unanswerable(asked: Sequence[str], wrong: str, rng: random.Random) -> Question:
    question, about = asked
    return Question(as_typed(question, rng), untold(about, rng), (wrong,))
