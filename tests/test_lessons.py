import random
import re

from gieok.agent.model.prompt import Recalled
from gieok.training.lessons import write_lessons
from gieok.training.lessons.chat import free_chat
from gieok.training.lessons.life import life_scene
from gieok.training.lessons.material import load_material
from gieok.training.lessons.wording import FIRST, SECOND, fill, render, third
from gieok.training.packing import with_distractors


def test_person_markup():
    template = "<I> <am|are|is> sure <my> cat likes <me>, and <I> <feed|feeds> it."
    assert render(template, FIRST) == "I am sure my cat likes me, and I feed it."
    assert render(template, SECOND) == "You are sure your cat likes you, and you feed it."
    assert render(template, third("Jo", True)) == "Jo is sure her cat likes her, and she feeds it."
    assert fill("A {x}, a {y}.", x="owl", y="ukulele") == "An owl, a ukulele."


def test_lessons_are_seeded_and_fully_rendered():
    lessons = write_lessons(600, random.Random(0))
    assert len(lessons) == 600
    assert lessons == write_lessons(600, random.Random(0))
    for dialogue in with_distractors(lessons, 2, random.Random(0)):
        for exchange in dialogue.exchanges:
            context = exchange.context
            texts = [*context.persona, context.message, *(m.text for m in context.memories)]
            assert not re.search(r"<[\w'| ]+>|\{[xy]\}", "\n".join([*texts, exchange.reply]))
            assert exchange.reply not in exchange.distractors
            assert not context.tokenized


def test_a_life_is_answered_from_the_messages_that_are_shown():
    job = {"said": "I fix lifts.", "later": "I drive a taxi now.", "answer": "lifts", "now": "taxi"}
    job |= {"ask": ["zork"], "about": "your job", "near": ["blip", "your pay"]}
    other = {"said": "Rain.", "answer": "rain", "ask": ["x"], "about": "x", "near": ["y", "y"]}
    material, seen = load_material(), set()
    for seed in range(200):
        scene = life_scene({"told": [job, *[other] * 8]}, material, random.Random(seed))
        for exchange in scene.exchanges:
            shown = " ".join(memory.text for memory in exchange.context.memories)
            if "zork" in exchange.context.message:
                right = "taxi" if "taxi" in shown else "lifts" if "lifts" in shown else "your job."
                assert exchange.reply.endswith(right)
                assert "lifts" not in shown.partition("taxi")[2]
                seen.add(right)
    assert seen == {"taxi", "lifts", "your job."}


def test_a_chat_shows_the_memory_that_a_reply_uses_and_ranks_bad_company_below_it():
    turns = ["hi", "Hello! Any plans?", "fondue tonight", "Mind the dairy. Have fun!"]
    chat = {"persona": ["I row."], "memories": ["dairy upsets me", "I ski"], "turns": turns}
    exchange = free_chat(chat, random.Random(0)).exchanges[1]
    assert Recalled("dairy upsets me") in exchange.context.memories
    padded, asked_again, repeated, _ = exchange.distractors
    assert (padded, asked_again) == ("Mind the dairy. I row.", "Mind the dairy. Any plans?")
    assert repeated == "Hello! Any plans?"
