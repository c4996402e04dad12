from datetime import datetime, timedelta

import numpy as np
import pytest
import stand_ins

from gieok.agent import Memory, Turn
from gieok.agent.memory import entries
from gieok.agent.memory.search import indexes
from gieok.agent.memory.search.keywords import KeywordIndex
from gieok.agent.memory.search.speakers import Speakers
from gieok.agent.memory.search.vectors import VectorIndex


@pytest.fixture
def memory(store):
    with Memory(store, background=False) as memory:
        yield memory


def test_bm25_on_a_worked_case():
    index = KeywordIndex()
    index.extend([["red", "cat"], ["red", "dog"], ["blue", "fish"]])
    # Rarities: red ln(1 + 1.5/2.5) = 0.4700, cat ln(1 + 2.5/1.5) = 0.9808.
    assert index.scores(["red", "cat"]).tolist() == pytest.approx([1, 0.3240, 0], abs=1e-4)


@pytest.mark.parametrize(
    ("query", "named", "reworded"),
    [
        ("Where does sam live?", ["Sam Lee", "Sam Roy"], "Where does I live?"),
        ("What is Sam Lee's job?", ["Sam Lee"], "What is my job?"),
        ("What did Will tell Sam?", ["Will"], "What did I tell Sam?"),
        ("Will it rain?", [], "Will it rain?"),
        ("Where does my mum live?", [], "Where does my mum live?"),
        ("민지는 어디 살아?", ["김민지"], "내가 어디 살아?"),
    ],
)
def test_the_speaker_that_a_query_names(query, named, reworded):
    speakers = Speakers()
    numbers = {
        name: speakers.number(name) for name in ("Sam Lee", "Sam Roy", "Will", "Mum", "김민지")
    }
    assert speakers.read(query)[:2] == ({numbers[name] for name in named}, reworded)


def test_each_speaker_is_found_by_name(memory):
    memory.add([Turn("Ana", "I work as a vet."), Turn("Ben", "I work as a pilot.")], user="Ben")
    for query, speaker in (("Ana's job?", "Ana"), ("Ben's job?", "Ben"), ("my job?", "Ben")):
        assert memory.search(query, user="Ben")[0].speaker == speaker


@pytest.mark.parametrize(("hours", "is_found"), [(0, True), (5, False)])
def test_a_short_answer_is_found_by_the_question_just_before_it(memory, hours, is_found):
    start = datetime(2026, 1, 1)
    others = [
        "I booked the dentist",
        "My boots leak",
        "We need milk",
        "The bus was late",
        "I slept",
    ]
    turns = [Turn("Ben", text, start + timedelta(n + 1)) for n, text in enumerate(others)]
    turns.append(Turn("Ana", "so what did u call the puppy", start))
    turns.append(Turn("Ben", "gerald", start + timedelta(hours=hours), "answer"))
    memory.add(turns, user="u")
    hits = memory.search("What is the name of Ben's dog?", user="u", k=99)
    [answer] = [hit for hit in hits if hit.sources == ("answer",)]
    assert (np.arctanh(answer.score) - answer.match > 0.4) == is_found


def test_a_large_index_finds_what_an_exact_one_does():
    rng = np.random.default_rng(0)
    vectors = rng.normal(size=(12_000, 128)).astype("f")
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    index = VectorIndex(128)
    for part in np.split(vectors.astype("<f2"), [3, 9000, 11_999]):
        index.extend([row.tobytes() for row in part])
    for row in (0, 8999, 9000, 11_999):
        assert row in index.nearest(vectors[row] + 0.7 * vectors[5], 50)
    assert index.at(np.array([7])) == pytest.approx(vectors[[7]], abs=1e-3)


def test_indexes_stay_within_their_bound_however_many_users_search(memory, monkeypatch):
    monkeypatch.setattr(entries, "shared_embedder", lambda _: stand_ins.Embedder())
    monkeypatch.setattr(indexes, "ROWS_KEPT", 500)
    for user in [*range(30), 0]:
        memory.add([Turn("Al", f"My locker is {user}.", id="m")], user=str(user))
        assert [h.text for h in memory.search("locker", user=str(user))] == [
            f"My locker is {user}."
        ]
    assert list(memory._indexes._held) == ["27", "28", "29", "0"]
