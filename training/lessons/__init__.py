"""Model-written dialogues that teach the use of memory, which no public corpus does."""

import random

from gieok.agent.model.prompt import Recalled
from gieok.training.corpora.dialogue import Dialogue, dialogue_of
from gieok.training.lessons.material import load_material
from gieok.training.lessons.scene import Scene

_SCENES_PER_CHAT = 4


def write_lessons(count: int, rng: random.Random) -> list[Dialogue]:
    """`count` dialogues: scenes composed at random, and free chats in between."""
    material = load_material()
    chats = material.chats
    free = [chats[index % len(chats)] for index in range(count // (_SCENES_PER_CHAT + 1))]
    lessons = [Scene(material, rng).dialogue() for _ in range(count - len(free))]
    for chat in free:
        memories = [Recalled(text) for text in chat["memories"]]
        rows = [rng.sample(memories, len(memories))] * len(chat["turns"])
        lessons.append(dialogue_of(chat["persona"], chat["turns"], memories=rows))
    return lessons
