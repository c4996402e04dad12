import json
import re
from collections import Counter
from importlib.resources import files

import pytest
import transformers
from conftest import FIXTURES

from gieok.agent.commands import main
from gieok.agent.memory.judge import Judge
from gieok.summarizer.text import words
from gieok.training import train_judge
from gieok.training.corpora.changes import read_changes
from gieok.training.evaluation import changes
from gieok.training.evaluation.people import BUILT_IN, Question, read_people
from gieok.training.lessons import pairs
from gieok.training.lessons.pairs import built_in_changes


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
    people = read_people(BUILT_IN["en"])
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
    assert report == {"recall": 0, "retrieved": 100, "examples": 1, "base_model": tiny_gpt2}
    assert json.loads(output.read_text())["memories"] == ["My parrot is called Zephyrine."]
    assert main([*command, "--output", str(people)]) == 1
    assert "would overwrite" in capsys.readouterr().err


def test_retrieval_is_scored_on_the_evidence_that_exists(tmp_path, capsys):
    said = [f"Bus {n} was late." for n in range(30)] + ["I adopted a parrot."]
    turns = [{"speaker": "Ana", "dia_id": f"D1:{n}", "text": t} for n, t in enumerate(said)]
    questions = [
        {"question": "What parrot did Ana adopt?", "evidence": ["D1:30; D9:9"], "category": 4},
        {"question": "Which bus?", "evidence": [f"D1:{n}" for n in range(30)], "category": 1},
        {"question": "No such turn?", "evidence": ["D9:9"], "category": 4},
        {"question": "A trick?", "evidence": ["D1:0"], "category": 5},
    ]
    meetings = {"session_1": turns, "session_1_date_time": "1:56 pm on 8 May, 2023"}
    path = tmp_path / "locomo.json"
    path.write_text(json.dumps([{"conversation": meetings, "qa": questions}]))
    assert main(["eval", "retrieval", str(path), "--no-summaries", "--json"]) == 0
    mean = (100 + 100 / 3) / 2
    assert json.loads(capsys.readouterr().out) == pytest.approx(
        dict.fromkeys(["recall_at_10", "bm25_recall_at_10", "dense_recall_at_10"], mean)
        | {"category_1": 100 / 3, "category_4": 100, "conversation_1": mean, "examples": 2}
    )


def test_the_shipped_judge_tells_a_change_from_a_second_fact(tmp_path, capsys):
    path = tmp_path / "changes.toml"
    path.write_text(
        """facts = [
        { said = "I live in Leeds.", replaced_by = ["I moved to York."], stands_after = ["My sister moved to York.", "I visited York."] },
        { said = "I work as a nurse.", replaced_by = ["I got a new job as a teacher."] },
        { said = "I have a dog named Rex.", stands_after = ["I have a cat named Miso."] },
        { said = "저는 부산에 살아요.", replaced_by = ["지난달에 서울로 이사했어요."] },
        ]""",  # noqa: E501
        "utf-8",
    )
    assert main(["eval", "changes", str(path), "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == {"replaced": 100, "kept": 100, "examples": 6}


def test_the_judge_is_not_taught_the_changes_that_measure_it():
    def texts(changes):
        return {tuple(words(text)) for change in changes for text in change[:2]}

    measured = read_changes(changes.BUILT_IN)
    assert len(measured) == 390
    assert texts(measured) & texts(built_in_changes()) == set()


def test_a_tiny_judge_learns_and_serves(save_tiny, tmp_path, monkeypatch):
    monkeypatch.setattr(train_judge, "_DRAWS", 1)
    monkeypatch.setattr(pairs, "_NEWS", 100)
    sizes = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "num_labels": 1}
    base = save_tiny(transformers.BertForSequenceClassification, intermediate_size=32, **sizes)
    command = ["train", "judge", str(FIXTURES / "msc_summary.jsonl"), "--base", base, "--full"]
    output = tmp_path / "judge"
    assert (
        main(
            [
                *command,
                "--output",
                str(output),
                "--steps",
                "400",
                "--save-every",
                "400",
                "--learning-rate",
                "2e-3",
            ]
        )
        == 0
    )
    facts = Judge(str(output)).tell(["I keep bees."])
    unrelated = Judge(str(output)).answers("How deep is the Pacific?", ["I keep bees."])
    assert facts[0] > 0.6 > 0.4 > unrelated[0]


@pytest.mark.parametrize(
    ("kind", "reply", "right"),
    [
        ("recall", "당신의 고양이는 나비예요.", True),
        ("recall", "제 고양이는 나비예요.", False),
        ("recall", "나비인지 초코인지요.", False),
        ("recall", "나비인지 모르겠어요.", False),
        ("untold", "그건 말씀하신 적이 없어요.", True),
        ("untold", "파란색이에요.", False),
    ],
)
def test_a_korean_answer_is_judged_with_its_particles(kind, reply, right):
    assert Question(kind, "?", ["나비"], ["초코"]).is_answered_by(reply) == right
