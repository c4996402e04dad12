import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

import pytest
import transformers

from gieok.agent import InputError, Memory, StoreError, Turn

WHEN = datetime(2026, 3, 4, 5, 6)
TURNS = [
    Turn("Sam", "I moved to Leeds.", WHEN, "m1"),
    Turn("Sam", "My parrot is called Zanzibar.", WHEN, "m2"),
    Turn("Jo", "The violin lessons are going well.", WHEN, "m3"),
]


pytestmark = pytest.mark.usefixtures("summarizer")


@pytest.fixture
def memory(any_store):
    with Memory(any_store) as memory:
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


def test_korean_matches_across_particles(memory):
    memory.add([Turn("민지", "어제 고양이를 입양했어요", id="k")], user="sam")
    hit = memory.search("고양이", user="sam")[0]
    assert hit.sources == ("k",)
    assert hit.match > 0.6  # the most that meaning alone can give


def test_the_end_of_a_long_turn_is_found(memory):
    text = "The weather was dull. " * 500 + "My locker code is 4417."
    memory.add([Turn("Sam", text, id="long")], user="sam")
    assert memory.search("locker code", user="sam")[0].text.endswith("My locker code is 4417.")


def test_users_and_namespaces_are_apart(memory, any_store):
    memory.add([Turn("Al", "Leeds is rainy.", id="m1")], user="al")
    assert texts(memory, user="al") == ["Leeds is rainy."]
    assert texts(memory, user="nobody") == []
    with Memory(any_store, namespace="other bot") as other:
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
        (Turn("S\0m", "hi"), "holds a NUL"),
        (Turn("Sam", "hi", datetime.min), "of the years 2 to"),
        ("hi", "must be a Turn"),
    ],
)
def test_one_bad_turn_refuses_the_batch(memory, turn, cause):
    with pytest.raises(InputError, match=cause):
        memory.add([Turn("Sam", "Leeds again."), turn], user="sam")
    assert len(texts(memory)) == 3


def test_summaries_resume_after_a_close_that_did_not_wait(memory, any_store, summarizer):
    assert summarizer.started.wait(30)
    memory.close()
    assert not summarizer.seen
    summarizer.go.set()
    with Memory(any_store) as reopened:
        deadline = time.monotonic() + 30
        while len(texts(reopened)) < 6 and time.monotonic() < deadline:
            time.sleep(0.05)
        summaries = [h for h in reopened.search("Sam", user="sam") if h.kind == "summary"]
    assert ("So: I moved to Leeds.", "Sam", WHEN, ("m1",)) in [
        (hit.text, hit.speaker, hit.time, hit.sources) for hit in summaries
    ]


def test_each_turn_is_summarized_once_with_the_other_speaker_as_context(memory, summarizer):
    assert summarizer.started.wait(30)
    summarizer.go.set()
    memory.summarize(user="sam")
    assert len(texts(memory)) == 6
    assert [previous for _, previous in summarizer.seen[:3]] == ["", "", TURNS[1].text]


def test_many_connections_create_and_share_a_store(any_store):
    def add(number):
        with Memory(any_store) as memory:
            memory.add([Turn("Sam", f"Leeds fact {number}.")], user="sam")

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(add, range(12)))
    with Memory(any_store) as memory:
        assert len(texts(memory)) == 12
        add(12)
        assert len(texts(memory)) == 13


def test_a_changed_embedder_reindexes(memory, any_store, save_tiny):
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    with Memory(any_store, embedder=save_tiny(transformers.BertModel, **sizes)) as changed:
        hit = changed.search("I moved to Leeds.", user="sam")[0]
    assert hit.sources == ("m1",)
    assert hit.match > 0.9
    assert memory.search("which city is home?", user="sam")[0].sources == ("m1",)


def test_a_closed_store_says_so(memory):
    memory.close()
    with pytest.raises(StoreError, match="closed"):
        memory.search("Leeds", user="sam")


def test_text_that_looks_like_sql_stays_text(memory):
    text = "100% of '); DROP TABLE turns; -- ? %s {0} \0 \\"
    memory.add([Turn("%s?", text, id="?")], user="' OR 1=1")
    assert texts(memory, "drop ? %s", user="' OR 1=1") == [text.replace(" \0", "")]


def test_a_search_keeps_to_one_kind_when_asked(memory, summarizer):
    summarizer.go.set()
    memory.summarize(user="sam")
    for kind in ("turn", "summary"):
        assert [hit.kind for hit in memory.search("Leeds", user="sam", kind=kind)] == [kind] * 3
    assert len({hit.sources for hit in memory.search("Leeds", user="sam", k=3)}) == 3
    with pytest.raises(InputError, match="the kind must be"):
        memory.search("Leeds", user="sam", kind="turns")


def test_the_list_has_the_latest_first_and_pages(memory):
    memory.add([Turn("Sam", "I was born in Hull.", datetime(2020, 1, 1), "old")], user="sam")
    assert [hit.sources[0] for hit in memory.list(user="sam")] == ["m3", "m2", "m1", "old"]
    assert [hit.sources[0] for hit in memory.list(user="sam", limit=2, offset=1)] == ["m2", "m1"]
    assert (memory.users(), memory.list(user="nobody")) == (["sam"], [])


@pytest.mark.parametrize(
    ("again", "merges"),
    [
        ("my parrot is named Zanzibar!", True),
        ("Oh, my parrot is still called Zanzibar", True),
        ("My parrot is called Zanzibar?", False),
        ("My parrot was called Zanzibar.", False),
        ("My parrot is not called Zanzibar.", False),
    ],
)
def test_a_repeat_merges_and_keeps_both_sources(memory, again, merges):
    later = datetime(2026, 4, 1)
    memory.search("warm the index", user="sam")
    memory.add([Turn("Sam", again, later, "again"), Turn("Jo", again, WHEN, "jo")], user="sam")
    for hits in (memory.search("parrot", user="sam"), memory.list(user="sam")):
        mine = {(h.sources, h.time) for h in hits if "parrot" in h.text and h.speaker == "Sam"}
        apart = {(("again",), later), (("m2",), WHEN)}
        assert mine == ({(("again", "m2"), later)} if merges else apart)


def test_the_same_words_on_another_day_are_another_event(memory):
    days = [Turn("Sam", "I swam a mile yesterday.", datetime(2026, 5, day)) for day in (2, 9)]
    memory.add(days, user="sam")
    for day, name in ((1, "Friday"), (8, "Friday")):
        hit = memory.search(f"What did Sam swim on {day} May 2026?", user="sam")[0]
        assert hit.dated_text == f"I swam a mile on {name} {day} May 2026."


def homes(memory):
    """Each home that a search finds, with the one that replaced it."""
    hits = memory.search("home Hull", user="al", kind="turn")
    names = {hit.id: hit.text.split()[-1] for hit in hits}
    return [(names[hit.id], names.get(hit.replaced_by)) for hit in hits]


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0), (0, 2, 1)], ids=str)
def test_the_latest_fact_comes_first_in_whatever_order_it_was_added(memory, summarizer, order):
    summarizer.go.set()
    for year in order:
        town = ("Hull", "York", "Bath")[year]
        memory.add([Turn("Al", f"My home is {town}", datetime(2020 + year, 1, 1))], user="al")
        memory.summarize(user="al")
    found = homes(memory)
    assert found[0] == ("Bath", None)
    assert {town for town, later in found if later} == {"Hull", "York"}


def test_a_fact_holds_again_when_repeated_or_when_its_successor_is_deleted(memory, summarizer):
    def say(speaker, town):
        memory.add([Turn(speaker, f"My home is {town}")], user="al")
        memory.summarize(user="al")

    summarizer.go.set()
    for town in ("Hull", "York", "Hull"):
        say("Al", town)
    assert homes(memory) == [("Hull", None), ("York", "Hull")]
    say("Jo", "Rome")
    say("Al", "Bath")
    assert {("Hull", "Bath"), ("Rome", None)} < set(homes(memory))
    memory.delete(memory.search("Bath", user="al", kind="turn")[0].id, user="al")
    assert ("Hull", None) in homes(memory)


def test_replicas_write_each_summary_once(any_store, summarizer):
    summarizer.go.set()
    replicas = [Memory(any_store) for _ in range(3)]

    def work(number):
        memory = replicas[number % 3]
        memory.add(
            [Turn("Sam", f"Locker {n} is mine.", id=str(n)) for n in (number, 99)], user="sam"
        )
        memory.summarize(user="sam")

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(work, range(24)))
    for memory in replicas:
        assert len(texts(memory, "locker")) == 50
        with memory.store.reading() as sql:
            assert sql.execute("SELECT count(*) FROM memories").fetchone() == (50,)
        memory.close()
