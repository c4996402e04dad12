from datetime import datetime

import pytest

from gieok.summarizer import FactWriter, Turn
from gieok.summarizer.facts.faithfulness import checked, is_supported
from gieok.summarizer.facts.source import Source, sources_of
from gieok.summarizer.text import sentences


@pytest.mark.parametrize(
    ("fact", "said", "question", "supported"),
    [
        ("I have a cat named Miso.", "We adopted a cat, Miso!", "", True),
        ("I have a cat named Milo.", "We adopted a cat, Miso!", "", False),
        ("I am 43.", "I just turned 34.", "", False),
        ("My cat is named Miso.", "Miso.", "What is your cat called?", True),
        ("I like jazz.", "Maybe later.", "Do you like jazz?", False),
        ("I eat meat.", "I don't eat meat.", "", False),
        ("I do not eat meat.", "I don't eat meat.", "", True),
        ("I am a nurse.", "My sister is a nurse.", "", False),
        ("My sister is a nurse.", "Well, my sister is a nurse.", "", True),
        ("I am a nurse.", "She is a nurse.", "", False),
        ("I bake bread.", "So you bake bread.", "", False),
        ("I ate my noodles.", "flatmate ewan ate my noodles again", "", False),
        ("I have a spaniel.", "Gerald's spaniel is loud.", "", False),
        ("I have a gecko.", "yeah got a gecko", "", True),
        ("I have a cat.", "Last month I adopted a cat.", "", True),
        ("I am on death row.", "if i was on death row id ask for pie", "", False),
        ("I like tea.", "me again with a cold cup of tea", "", False),
        ("I like tea.", "I love tea!", "", True),
    ],
)
def test_a_fact_needs_its_words_its_sign_and_its_owner(fact, said, question, supported):
    assert is_supported(fact, sentences(said), question) == supported


def test_an_unsupported_fact_gives_way_to_an_extracted_sentence():
    source = Source("Hello there. My sister is a nurse. I live in Leeds, sadly.")
    summary = "I am a nurse. I live in Leeds. I own a yacht."
    extracted = ["My sister is a nurse.", "I live in Leeds, sadly."]
    assert checked(summary, source, lambda: extracted) == [extracted[0], "I live in Leeds."]
    assert checked(summary, source, list) == ["I live in Leeds."]


def test_only_the_other_speakers_question_is_context():
    found = sources_of("A vet. And you?", previous="I bake bread. What is your job?")
    assert found == [Source("A vet.", "What is your job?")]
    assert sources_of("What is my dog called?") == []


def test_a_long_turn_is_read_whole():
    text = " ".join(f"I saw bird number {n}." for n in range(200))
    assert " ".join(source.said for source in sources_of(text)) == text


@pytest.mark.parametrize("method", ["bart", "bertsum"])
def test_the_shipped_weights_write_facts_and_skip_small_talk(method):
    when = datetime(2026, 5, 1)
    found = FactWriter(method=method).write(
        [
            Turn("Ann", "Hello there!", id="1"),
            Turn("Bo", "Oh hi! Sorry, it's been a mad week. I work at a library.", when, "2"),
            Turn("Ann", "Haha, no problem. That sounds great.", id="3"),
            Turn("Bo", "안녕하세요! 저는 부산에 살아요.", id="4"),
            Turn("Ann", "아 그렇구나. 고마워요!", id="5"),
        ]
    )
    assert [(s.text, s.speaker, s.time, s.sources) for s in found] == [
        ("I work at a library.", "Bo", when, ("2",)),
        ("저는 부산에 살아요.", "Bo", None, ("4",)),
    ]
