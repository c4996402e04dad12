"""Model-written dialogues that teach good company and the use of memory."""

import random
from itertools import cycle, islice

from gieok.training.corpora.dialogue import Dialogue
from gieok.training.lessons.chat import free_chat
from gieok.training.lessons.life import life_scene
from gieok.training.lessons.material import Entry, load_material
from gieok.training.lessons.scene import Scene

_CHAT_SHARE, _LIFE_SHARE = 0.17, 0.5


def write_lessons(count: int, rng: random.Random) -> list[Dialogue]:
    """`count` dialogues: free chats, scenes from people's lives, and scenes composed of facts."""
    if not count:
        return []
    material = load_material()

    def evenly(entries: list[Entry], share: float) -> list[Entry]:
        return list(islice(cycle(rng.sample(entries, len(entries))), int(count * share)))

    lessons = [free_chat(chat, rng) for chat in evenly(material.chats, _CHAT_SHARE)]
    lessons += [life_scene(life, material, rng) for life in evenly(material.lives, _LIFE_SHARE)]
    return lessons + [Scene(material, rng).dialogue() for _ in range(count - len(lessons))]
