import json
import re
from collections import Counter
from importlib.resources import files

import pytest

from gieok.agent.commands import main
from gieok.summarizer.text import words
from gieok.training.evaluation.people import BUILT_IN, Question, read_people


@pytest.mark.parametrize(
    ("kind", "reply", "is_right"),
    [
        ("recall", "You live in New Ross.", True),
        ("recall", "I remember that you're in new ross!", True),
        ("recall", "New Ross is your town.", True),
        ("recall", "New Ross's lovely.", True),
        ("recall", "I live in New Ross.", False),
        ("recall", "New Ross is my town.", False),
        ("recall", "You live in New Rossland.", False),
        ("recall", "You live in New Ross, or Ghent.", False),
        ("recall", "I don't know if you live in New Ross.", False),
        ("persona", "I'm in New Ross. And you?", True),
        ("persona", "You live in New Ross.", False),
        ("untold", "I don't think you've told me where you live.", True),
        ("untold", "I\u2019m not sure.", True),
        ("untold", "I don't know, Ghent?", False),
        ("untold", "You live in Paris.", False),
    ],
)
def test_the_judgement_of_an_answer(kind, reply, is_right):
    assert Question(kind, "Where?", ["New Ross"], ["Ghent"]).is_answered_by(reply) == is_right


def test_the_people_share_no_wording_and_no_name_with_the_lessons():
    people = read_people(BUILT_IN)
    questions = [question for person in people for question in person.questions]
    kinds = Counter(question.kind for question in questions)
    assert kinds == {"recall": 96, "changed": 48, "untold": 48, "persona": 48}

    def runs(text):
        said = words(text)
        return set(zip(*(said[start:] for start in range(6)), strict=False))

    data = (files("gieok.training.lessons") / "data").rglob("*.toml")
    lessons = " ".join(path.read_text("utf-8") for path in data)
    texts = [q.ask for q in questions] + [m for p in people for c in p.conversations for m in c]
    taught = runs(lessons)
    assert [text for text in texts if runs(text) & taught] == []
    names = [q.right[0] for q in questions if q.right and q.right[0].istitle()]
    dates = re.compile(r"day$|uary$|ber$|^(March|April|May|June|July|August)$")
    shared = [n for n in names if re.search(rf"\b{n}\b", lessons) and not dates.search(n)]
    assert len(names) > 50
    assert shared == []


def test_the_command_restarts_asks_and_records(tiny_gpt2, tiny_bart, tmp_path, capsys):
    people, output = tmp_path / "people.toml", tmp_path / "answers.jsonl"
    people.write_text("""
        [[person]]
        persona = ["I keep bees."]
        conversations = [["My parrot is called Zephyrine."]]
        questions = [{ kind = "recall", ask = "My parrot?", right = ["Zephyrine"], rivals = [] }]
    """)
    command = ["eval", "memory", str(people), "--model", tiny_gpt2, "--summarizer", tiny_bart]
    assert main([*command, "--json", "--output", str(output)]) == 0
    report = json.loads(capsys.readouterr().out)
    assert report.pop("memory_tokens") > 10
    assert report == {"recall": 0, "examples": 1, "base_model": tiny_gpt2}
    assert json.loads(output.read_text())["memories"] == ["My parrot is called Zephyrine."]
    assert main([*command, "--output", str(people)]) == 1
    assert "would overwrite" in capsys.readouterr().err
