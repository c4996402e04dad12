import pytest
from hypothesis import given
from hypothesis import strategies as st

from gieok.summarizer.text import is_question, passages, sentences, statements, terms


@pytest.mark.parametrize(
    "text",
    [
        "whats my dog called",
        "So where do I live",
        "which city am i in",
        "My job?",
        "remind me what I do",
        "Tell me about my cat.",
        "do u know my name",
        "내 고양이 이름이 뭐야?",
    ],
)
def test_questions_are_known_with_or_without_a_mark(text):
    assert is_question(text)


@pytest.mark.parametrize(
    "text",
    [
        "When I was ten I lived in Peru",
        "What a day it has been",
        "Did I tell you I got a cat?",
        "Will is my brother",
        "How I love jazz!",
    ],
)
def test_statements_that_open_like_questions(text):
    assert not is_question(text)


def test_a_fact_is_parted_from_the_question_that_hangs_on_it():
    assert statements("I got a cat, what do you think?") == ["I got a cat,"]
    assert sentences("I saw Dr. Kim, who is my vet. Bye") == [
        "I saw Dr. Kim, who is my vet.",
        "Bye",
    ]


def test_terms_are_stems_and_morphemes():
    assert terms("My sister's cats are running") == ["sister", "cat", "run"]
    assert terms("고양이를 키워요") == terms("고양이 키웠다") == ["고양이", "키우"]


@given(st.text(), st.integers(1, 50))
def test_passages_lose_nothing_and_fit(text, width):
    runs = passages(sentences(text), width)
    assert "".join("".join(runs).split()) == "".join(text.split())
    assert all(len(run) <= width for run in runs)


@pytest.mark.parametrize("text", ["내 직업이 뭐였지", "내가 어디 산다고 했지", "이름 좀 알려줘"])
def test_a_korean_question_needs_no_mark(text):
    assert is_question(text)


@pytest.mark.parametrize("text", ["몇 년 전에 이사했지", "어디 가도 재밌지", "뭐 그냥 그렇지"])
def test_a_korean_statement_may_hold_a_question_word(text):
    assert not is_question(text)
