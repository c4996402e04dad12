import sqlite3
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import datetime

import pytest
import transformers

from gieok.agent import InputError, Memory, StoreError, Turn
from gieok.agent.memory import memory as memory_module
from gieok.agent.memory.keywords import KeywordIndex

WHEN = datetime(2026, 3, 4, 5, 6)
TURNS = [
    Turn("Sam", "I moved to Leeds.", WHEN, "m1"),
    Turn("Sam", "My parrot is called Zanzibar.", WHEN, "m2"),
    Turn("Jo", "The violin lessons are going well.", WHEN, "m3"),
]


class GatedSummarizer:
    """Holds every summary back until the test lets it go."""

    def __init__(self):
        self.started, self.go, self.seen = threading.Event(), threading.Event(), []

    def facts(self, turns, on_token):
        self.started.set()
        assert self.go.wait(30)
        self.seen += turns
        return [[f"Fact: {text}"] for text, _ in turns]


@pytest.fixture(autouse=True)
def summarizer(monkeypatch):
    gated = GatedSummarizer()
    monkeypatch.setattr(memory_module, "shared_summarizer", lambda _: gated)
    yield gated
    gated.go.set()


@pytest.fixture
def memory(store):
    with Memory(store) as memory:
        memory.add(TURNS, user="sam")
        yield memory


def texts(memory, query="Leeds parrot violin Sam Jo", user="sam"):
    return sorted(hit.text for hit in memory.search(query, user=user, k=1000))


def test_a_turn_is_found_by_meaning_before_its_summary_exists(memory):
    hit = memory.search("which city is home?", user="sam")[0]
    assert (hit.text, hit.speaker, hit.time, hit.sources) == (TURNS[0].text, "Sam", WHEN, ("m1",))
    assert 0 < hit.score <= 1
    assert texts(memory) == sorted(turn.text for turn in TURNS)
    assert len(memory.search("Sam", user="sam", k=1)) == 1


def test_bm25_on_a_worked_case():
    index = KeywordIndex()
    for text in ("red cat", "red dog", "blue fish"):
        index.add(text)
    # Rarities: red ln(1 + 1.5/2.5) = 0.4700, cat ln(1 + 2.5/1.5) = 0.9808.
    assert index.scores("the red cats").tolist() == pytest.approx([1, 0.3240, 0], abs=1e-4)


def test_korean_matches_across_particles(memory):
    memory.add([Turn("민지", "어제 고양이를 입양했어요", id="k")], user="sam")
    hit = memory.search("고양이", user="sam")[0]
    assert hit.sources == ("k",)
    assert hit.score > 0.5  # the most that meaning alone can give


def test_the_end_of_a_long_turn_is_found(memory):
    text = "The weather was dull. " * 500 + "My locker code is 4417."
    memory.add([Turn("Sam", text, id="long")], user="sam")
    assert memory.search("locker code", user="sam")[0].text.endswith("My locker code is 4417.")


def test_users_and_namespaces_are_apart(memory, store):
    memory.add([Turn("Al", "Leeds is rainy.", id="m1")], user="al")
    assert texts(memory, user="al") == ["Leeds is rainy."]
    assert texts(memory, user="nobody") == []
    with Memory(store, namespace="other bot") as other:
        assert texts(other) == []


def test_a_retried_add_is_stored_once_and_a_clash_stores_nothing(memory):
    assert memory.add(TURNS, user="sam") == ["m1", "m2", "m3"]
    with pytest.raises(InputError, match="'m1' already belongs"):
        memory.add([Turn("Sam", "Leeds again."), Turn("Sam", "Other.", id="m1")], user="sam")
    assert len(texts(memory)) == 3


@pytest.mark.parametrize(
    ("turn", "cause"),
    [
        (Turn("Sam", " \n"), "text of turn 2 is empty"),
        (Turn("Sam", "a" * 20_001), "limit is 20,000"),
        (Turn("Sam", "\ud800"), "not valid UTF-8"),
        (Turn("", "hi"), "speaker of turn 2 is empty"),
        (Turn("Sam", "hi", "yesterday"), "must be a datetime"),
        ("hi", "must be a Turn"),
    ],
)
def test_one_bad_turn_refuses_the_batch(memory, turn, cause):
    with pytest.raises(InputError, match=cause):
        memory.add([Turn("Sam", "Leeds again."), turn], user="sam")
    assert len(texts(memory)) == 3


def test_summaries_resume_after_a_close_that_did_not_wait(memory, store, summarizer):
    assert summarizer.started.wait(30)
    memory.close()
    assert not summarizer.seen
    summarizer.go.set()
    with Memory(store) as reopened:
        deadline = time.monotonic() + 30
        while len(texts(reopened)) < 6 and time.monotonic() < deadline:
            time.sleep(0.05)
        summaries = [h for h in reopened.search("Sam", user="sam") if h.kind == "summary"]
    assert ("Fact: I moved to Leeds.", "Sam", WHEN, ("m1",)) in [
        (hit.text, hit.speaker, hit.time, hit.sources) for hit in summaries
    ]


def test_each_turn_is_summarized_once_with_the_other_speaker_as_context(memory, summarizer):
    assert summarizer.started.wait(30)
    summarizer.go.set()
    memory.summarize(user="sam")
    assert len(texts(memory)) == 6
    assert [previous for _, previous in summarizer.seen[:3]] == ["", "", TURNS[1].text]


def test_forgetting_erases_one_user_even_mid_summary(memory, store, summarizer):
    memory.add([Turn("Al", "Leeds is rainy.")], user="al")
    assert texts(memory)
    assert summarizer.started.wait(30)
    memory.forget(user="sam")
    memory.add([Turn("Sam", "A fresh start.")], user="sam")
    summarizer.go.set()
    memory.summarize(user="sam")
    assert texts(memory) == ["A fresh start.", "Fact: A fresh start."]
    assert "Leeds is rainy." in texts(memory, user="al")
    assert not any(b"Zanzibar" in file.read_bytes() for file in store.parent.iterdir())


def test_many_connections_create_and_share_a_store(store):
    def add(number):
        with Memory(store) as memory:
            memory.add([Turn("Sam", f"Leeds fact {number}.")], user="sam")

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(add, range(12)))
    with Memory(store) as memory:
        assert len(texts(memory)) == 12
        add(12)
        assert len(texts(memory)) == 13


def test_a_changed_embedder_reindexes(memory, store, save_tiny):
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    with Memory(store, embedder=save_tiny(transformers.BertModel, **sizes)) as changed:
        hit = changed.search("I moved to Leeds.", user="sam")[0]
    assert hit.sources == ("m1",)
    assert hit.score > 0.9
    assert memory.search("which city is home?", user="sam")[0].sources == ("m1",)


def test_the_store_is_private(memory, store):
    assert {file.stat().st_mode & 0o777 for file in store.parent.iterdir()} == {0o600}


def test_a_closed_store_says_so(memory):
    memory.close()
    with pytest.raises(StoreError, match="closed"):
        memory.search("Leeds", user="sam")


def refused_untouched(path, cause):
    before = path.read_bytes()
    with pytest.raises(StoreError, match=cause):
        Memory(path)
    return path.read_bytes() == before and list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize("content", [b"x", b"my diary\n", b"my diary\n" * 500])
def test_another_file_is_refused(store, content):
    store.write_bytes(content)
    assert refused_untouched(store, "not a gieok store")


def test_another_programs_database_is_refused(store):
    with closing(sqlite3.connect(store)) as other:
        other.execute("CREATE TABLE invoices (amount)")
    assert refused_untouched(store, "not a gieok store")


def test_a_newer_store_is_refused(store):
    Memory(store).close()
    with closing(sqlite3.connect(store)) as newer:
        newer.execute("PRAGMA user_version = 99")
    assert refused_untouched(store, "newer gieok")
