import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rouge_score.rouge_scorer import RougeScorer

from gieok.agent.commands import main
from gieok.summarizer import Turn
from gieok.training.evaluation.facts import TurnFacts, facts_report
from gieok.training.evaluation.rouge import KINDS, rouge, rouge_l, tokens
from gieok.training.evaluation.summary import attributed

_TEXT = st.lists(st.sampled_from(["Cats", "cat's", "running", "runs,", "#Person1#", "3.5", "a"]))


def test_the_worked_korean_example():
    scores = rouge(["나", "아까", "밥", "먹었", "어"], ["아까", "점심", "안", "먹었", "어", "?"])
    assert scores["rougeL"] == pytest.approx((3 / 6, 3 / 5, 0.5455), abs=1e-4)
    assert scores["rouge2"] == pytest.approx((1 / 5, 1 / 4, 2 / 9))


def test_korean_is_scored_on_morphemes():
    assert tokens("고양이를", "고양이가") == [["고양이", "를"], ["고양이", "가"]]
    assert rouge_l("고양이를", "고양이가") == 0.5


@given(_TEXT.map(" ".join), _TEXT.map(" ".join))
def test_english_agrees_with_the_library(reference, summary):
    library = RougeScorer(KINDS, use_stemmer=True).score(reference, summary)
    assert rouge(*tokens(reference, summary)) == library


def test_the_baselines_on_a_worked_case(tmp_path, capsys):
    path = tmp_path / "a.csv"
    path.write_text('dialogue,summary\n"A: cats run\nB: no\nA: yes\nB: dogs",Cat runs dogs\n')
    assert main(["eval", "summary", str(path), "--lead-3", "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    # "a cat run b no a yes" against "cat run dog"
    assert [report[kind] for kind in KINDS] == pytest.approx([40, 25, 40])
    assert (report["rougeL_recall"], report["examples"]) == (pytest.approx(200 / 3), 1)
    assert main(["eval", "summary", str(path), "--longest-3", "--json"]) == 0
    # "a cat run a yes b dog"
    assert json.loads(capsys.readouterr().out)["rouge1"] == pytest.approx(60)
    path.write_text("A: no summary here")
    assert main(["eval", "summary", str(path)]) == 1
    assert "has no summary to measure against" in capsys.readouterr().err


def test_silence_on_a_fact_scores_nothing():
    rows = [("I row.", "I row."), ("I ski.", ""), ("", ""), ("", ""), ("", ""), ("", "I am.")]
    report = facts_report([TurnFacts("", *row) for row in rows])
    assert (report["rougeL"], report["speaks_on_fact"], report["silent_on_none"]) == (50, 50, 75)


def test_a_deed_counts_for_the_speaker_who_told_it():
    turns = [Turn("Jo", "I bought a kayak."), Turn("Sam", "A kayak! I painted the shed.")]
    summary = "Jo bought a kayak. Jo painted the shed. Sam has a kayak. Jo and Sam paint."
    assert attributed(summary, turns) == [True, False]
