import math

import pytest
from conftest import FIXTURES

from gieok.agent import Decoding
from gieok.agent.model.chat_model import Scores
from gieok.training.corpora.chat import read_dialogues
from gieok.training.evaluate_chat import evaluate_chat
from gieok.training.metrics import is_hit, word_f1


def test_f1_on_worked_cases():
    # i, m, cat, cat against i, like, cat: two shared, so precision 2/4 and recall 2/3.
    assert word_f1("I'm a cat, CAT!", "i like the cat .") == pytest.approx(4 / 7)
    assert word_f1("", "") == word_f1("dog", "cat") == 0


def test_a_tie_is_a_miss():
    assert is_hit([2, 1, 1])
    assert not is_hit([2, 1, 2])


class FixedModel:
    base = "fixed"

    def score(self, turns):
        return [Scores([2, 4, 1], [1, 0, 0]), Scores([7, 1], [0, 1, 0])]

    def replies(self, contexts, decoding):
        return ["busy my bees swarmed again", "no"]


def test_the_report_on_a_worked_case():
    dialogues = read_dialogues(FIXTURES / "convai2.txt")[:1]
    report = evaluate_chat(FixedModel(), dialogues, Decoding())
    assert report.ppl == pytest.approx(math.exp(15 / 5))
    assert report.ppl_per_word == pytest.approx(math.exp(13 / 14))  # two replies of seven words
    assert (report.hits_at_1, report.f1, report.examples) == (50, 50, 2)
