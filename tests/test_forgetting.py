import random
from pathlib import Path

import pytest
import stand_ins

from gieok.agent import InputError, Memory, Turn, export_lines
from gieok.agent.memory import entries
from gieok.agent.memory.storage.conversations import Conversations

pytestmark = pytest.mark.usefixtures("summarizer")
TURNS = [
    Turn("Sam", "My parrot is called Zanzibar. I work nights.", id="m1"),
    Turn("Sam", "I moved to Leeds.", id="m2"),
]


@pytest.fixture
def memory(any_store, summarizer):
    with Memory(any_store) as memory:
        memory.add(TURNS, user="sam", in_conversation=True)
        memory.add([Turn("Al", "My parrot is green.")], user="al")
        yield memory


@pytest.fixture
def summarized(memory, summarizer):
    summarizer.go.set()
    memory.summarize(user="sam")
    return memory


@pytest.fixture
def holds(any_store):
    def holds(memory, word):
        """Whether any trace of the word is left."""
        found = [hit.text for hit in memory.search(word, user="sam", k=99)]
        traces = "".join([*found, *export_lines(memory, user="sam")]).encode()
        if isinstance(any_store, Path):
            traces += b"".join(file.read_bytes() for file in any_store.parent.iterdir())
        return word.lower().encode() in traces.lower()

    return holds


def id_of(memory, text):
    [found] = [hit.id for hit in memory.list(user="sam") if hit.text == text]
    return found


def texts(memory, user="sam"):
    return sorted(hit.text for hit in memory.search("parrot", user=user, k=99))


def test_a_deleted_turn_takes_its_summaries_and_no_retry_brings_it_back(summarized, holds):
    assert holds(summarized, "Zanzibar")
    summarized.delete(id_of(summarized, TURNS[0].text), user="sam")
    summarized.add(TURNS, user="sam")
    summarized.summarize(user="sam")
    assert texts(summarized) == ["I moved to Leeds.", "So: I moved to Leeds."]
    assert not holds(summarized, "Zanzibar")
    assert "My parrot is green." in texts(summarized, "al")


def test_a_deleted_summary_takes_its_sentence_and_leaves_the_others(summarized, holds):
    summarized.delete(id_of(summarized, "So: My parrot is called Zanzibar."), user="sam")
    summarized.summarize(user="sam")
    assert {"I work nights.", "So: I work nights."} < set(texts(summarized))
    assert not holds(summarized, "Zanzibar")


@pytest.mark.parametrize("old", [TURNS[0].text, "So: My parrot is called Zanzibar."])
def test_an_edit_keeps_the_id_and_erases_the_old_text(summarized, holds, old):
    id_ = id_of(summarized, old)
    summarized.edit(id_, "My parrot is called Mombasa.", user="sam")
    summarized.summarize(user="sam")
    hits = summarized.search("Mombasa", user="sam")
    assert (id_, "My parrot is called Mombasa.", ("m1",)) in [
        (h.id, h.text, h.sources) for h in hits
    ]
    assert not holds(summarized, "Zanzibar")
    summarized.delete(id_, user="sam")
    assert not holds(summarized, "Mombasa")


def test_one_passage_of_a_long_turn_goes_alone(summarized, holds):
    text = " ".join(f"Bus {n} was late." for n in range(60)) + " My locker code is Quokka."
    summarized.add([Turn("Sam", text)], user="sam")
    summarized.summarize(user="sam")
    summarized.delete(summarized.search("Quokka", user="sam", kind="turn")[0].id, user="sam")
    summarized.summarize(user="sam")
    assert not holds(summarized, "Quokka")
    assert holds(summarized, "So: Bus 1 was")


def test_repeats_and_replies_that_quote_it_go_too(summarized, holds):
    conversations = Conversations(summarized.store)
    later = [Turn("Sam", "i moved to leeds", id="m3"), Turn("Sam", "Where am I?", id="m4")]
    summarized.add([*later, Turn("Sam", "Bye", id="m5")], user="sam", in_conversation=True)
    *_, edition = conversations.latest("sam", lambda _: 9)
    replies = {"m1": "Nice.", "m2": "Yorkshire!", "m4": "You are in Leeds.", "m5": "Goodbye."}
    for id_, reply in replies.items():
        conversations.set_reply("sam", id_, reply, edition)
    summarized.delete(id_of(summarized, "i moved to leeds"), user="sam")
    assert [said.id for said in conversations.latest("sam", lambda _: 9)[0]] == ["m1", "m5"]
    summarized.summarize(user="sam")
    assert not holds(summarized, "Leeds")


def test_a_summary_that_borrowed_from_it_is_written_anew(summarized, summarizer, holds):
    summarizer.facts = lambda turns, _: [[f"{before} {text}".strip()] for text, before in turns]
    summarized.add([Turn("Jo", "Been to Timbuktu?"), Turn("Sam", "Twice.")], user="sam")
    summarized.summarize(user="sam")
    assert id_of(summarized, "Been to Timbuktu? Twice.")
    question = summarized.search("Timbuktu", user="sam", kind="turn")[0]
    summarized.delete(question.id, user="sam")
    summarized.summarize(user="sam")
    assert not holds(summarized, "Timbuktu")
    assert holds(summarized, "Twice")


@pytest.mark.parametrize("how", ["delete", "edit", "forget"])
def test_a_summary_under_way_cannot_bring_it_back(memory, summarizer, holds, how):
    assert summarizer.started.wait(30)
    id_ = id_of(memory, TURNS[0].text)
    getattr(memory, how)(
        *{"delete": [id_], "edit": [id_, "No pets."], "forget": []}[how], user="sam"
    )
    memory.add([Turn("Sam", "A fresh start.")], user="sam")
    summarizer.go.set()
    memory.summarize(user="al")
    memory.summarize(user="sam")
    assert holds(memory, "So: A fresh start.")
    assert not holds(memory, "Zanzibar")
    assert holds(memory, "Leeds") == (how != "forget")
    assert texts(memory, "al") == ["My parrot is green.", "So: My parrot is green."]


def test_another_connection_sees_each_change(summarized, any_store):
    with Memory(any_store) as other:
        assert len(texts(other)) == 5
        summarized.delete(id_of(summarized, TURNS[0].text), user="sam")
        assert len(texts(other)) == 2
        summarized.edit(id_of(summarized, TURNS[1].text), "I moved to Oslo.", user="sam")
        assert other.search("Norway", user="sam", kind="turn")[0].text == "I moved to Oslo."
        summarized.forget(user="sam")
        assert (texts(other), other.users()) == ([], ["al"])


def test_a_memory_is_out_of_other_users_reach(memory):
    for id_ in (id_of(memory, TURNS[0].text), 10**30, "1"):
        with pytest.raises(InputError, match="'al' has no memory with the id"):
            memory.delete(id_, user="al")
    assert texts(memory) == sorted(turn.text for turn in TURNS)


def test_no_page_of_a_busy_file_keeps_an_erased_word(store, summarizer, monkeypatch):
    monkeypatch.setattr(entries, "shared_embedder", lambda _: stand_ins.Embedder())
    summarizer.go.set()
    rng, said = random.Random(0), {}
    with Memory(store, background=False) as memory:
        for number in range(900):
            user, word = f"user{rng.randrange(6)}", f"secret{number:04}x"
            said[word] = user
            memory.add([Turn(user, word + " la" * rng.randrange(90), id=word[::-1])], user=user)
            if number % 100 == 99:
                memory.summarize(user=user)
        erased = set()
        for user in ("user0", "user1"):
            for hit in rng.sample(memory.list(user=user), 60):
                if (word := hit.sources[0][::-1]) not in erased:
                    memory.delete(hit.id, user=user)
                    erased.add(word)
        for user in ("user2", "user3", "user4"):
            memory.forget(user=user)
            erased.update(word for word in said if said[word] == user)
        files = b"".join(file.read_bytes() for file in store.parent.iterdir())
    assert {word for word in said if word.encode() not in files} == erased
