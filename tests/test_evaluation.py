import math
from itertools import combinations_with_replacement

import pytest
from conftest import FIXTURES
from hypothesis import given
from hypothesis import strategies as st

from gieok.agent import Decoding
from gieok.agent.model.chat_model import Scores
from gieok.training.corpora.chat import read_dialogues
from gieok.training.evaluation.chat import chat_report, measure_turns
from gieok.training.evaluation.metrics import (
    best_constant_reply,
    distinct_bigrams,
    is_hit,
    repeated_share,
    word_f1,
)


def test_f1_on_worked_cases():
    # i, m, cat, cat against i, like, cat: two shared, so precision 2/4 and recall 2/3.
    assert word_f1("I'm a cat, CAT!", "i like the cat .") == pytest.approx(4 / 7)
    assert word_f1("", "") == word_f1("dog", "cat") == 0


def test_korean_f1_counts_morphemes():
    # 고양이 를 against 고양이 가: as words they would share nothing.
    assert word_f1("고양이를", "고양이가") == 0.5


def test_variety_on_worked_cases():
    assert distinct_bigrams(["I like cats", "i like dogs!"]) == 3 / 4
    assert repeated_share([["Ok.", "No.", "ok"], ["Ok."]]) == 1 / 4


@given(st.lists(st.lists(st.sampled_from("xyz"), min_size=1, max_size=3), min_size=1, max_size=5))
def test_no_constant_reply_beats_the_best(rows):
    def total(reply):
        return sum(word_f1(reply, " ".join(row)) for row in rows)

    rivals = [
        words for size in range(1, 10) for words in combinations_with_replacement("xyz", size)
    ]
    best = best_constant_reply([" ".join(row) for row in rows])
    assert total(best) == pytest.approx(max(total(" ".join(words)) for words in rivals))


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
    report = chat_report(list(measure_turns(FixedModel(), dialogues, Decoding())))
    assert report["ppl"] == pytest.approx(math.exp(15 / 5))
    assert report["ppl_per_word"] == pytest.approx(math.exp(13 / 14))  # two replies of seven words
    assert (report["hits_at_1"], report["f1"], report["examples"]) == (50, 50, 2)
    scored = chat_report(list(measure_turns(FixedModel(), dialogues, None)))
    assert (scored["hits_at_1"], scored["f1"], scored["distinct_2"]) == (50, None, None)
