"""The agent's mechanics, on a tiny chat model."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

import pytest
import stand_ins

from gieok.agent import Agent, Hit, InputError, Turn
from gieok.agent.model.prompt import Recalled
from gieok.agent.personas.persona import persona_of
from gieok.agent.query import query_of
from gieok.agent.recall import choose
from gieok.summarizer import FactWriter

PERSONA = ["I keep bees.", "I live on a boat."]


@pytest.fixture
def agent(store, tiny_gpt2, tiny_bart):
    with Agent(PERSONA, store, model=tiny_gpt2, summarizer=tiny_bart) as agent:
        yield agent


@pytest.fixture
def contexts(agent, monkeypatch):
    """What the model was given for each reply."""
    given, stream = [], agent.model.stream
    monkeypatch.setattr(agent.model, "stream", lambda c, *rest: given.append(c) or stream(c, *rest))
    return given


def test_stream_gives_the_text_of_reply(agent):
    assert "".join(agent.stream("Hello", user="a")) == agent.reply("Hello", user="b").text


def test_history_is_per_user_and_ends_with_the_session(agent, contexts):
    first = agent.reply("I have a parrot.", user="sam")
    agent.reply("Hello", user="al")
    agent.reply("The parrot is green.", user="sam")
    agent.end_session(user="sam")
    last = agent.reply("What colour is my parrot?", user="sam")
    assert [c.history for c in contexts] == [(), (), ("I have a parrot.", first.text), ()]
    assert [len(c.memories) for c in contexts] == [0, 0, 0, 2]
    assert [hit.text for hit in last.memories] == ["I have a parrot.", "The parrot is green."]


def test_old_questions_and_the_agents_words_are_not_recalled(agent):
    agent.memory.add([Turn("sam", "Where do I live?")] * 50, user="sam")
    said = agent.reply("I moved to Leeds.", user="sam").text
    assert [h.text for h in agent.reply("Where do I live?", user="sam").memories] == [
        "I moved to Leeds."
    ]
    assert said not in [hit.text for hit in agent.memory.search(said, user="sam", k=99)]


def test_a_shared_word_in_small_talk_does_not_crowd_out_the_fact(agent):
    chatter = ["That sounds like a great job.", "Good job!", "Haha nice.", "Ok cool.", "Work work."]
    told = ["I repair lifts in office towers.", *chatter, "Sounds hard.", "Fair enough."]
    agent.memory.add([Turn("sam", text) for text in told], user="sam")
    assert told[0] in [hit.text for hit in agent.reply("What is my job?", user="sam").memories]
    assert agent.reply("Is Pluto a planet?", user="sam").memories == []


def test_a_summary_brings_the_turn_that_it_may_have_misread(agent, monkeypatch):
    told = "gaz here, plasterer, on my dinner break"
    monkeypatch.setattr(FactWriter, "facts", lambda *_: [["I have a plasterer."]])
    agent.memory.add([Turn("sam", told)], user="sam")
    agent.end_session(user="sam")
    assert "I have a plasterer." in [hit.text for hit in agent.memory.list(user="sam")]
    monkeypatch.undo()
    assert [h.text for h in agent.reply("Do I have a plasterer?", user="sam").memories] == [told]


def test_a_summary_stands_in_for_a_turn_that_does_not_fit():
    when = datetime(2026, 1, 1)
    turn = Hit(1, "After years of dithering I adopted a parrot.", "sam", when, ("a",), "turn", 0.9)
    summary = Hit(2, "I adopted a parrot.", "sam", when, ("a",), "summary", 0.8)

    def chosen(room):
        return choose(
            [turn, summary], query_of("My pet?", ""), (), lambda hits: len(hits[-1].text) <= room
        )

    assert (chosen(99), chosen(20), chosen(5)) == ([turn], [summary], [])


def test_news_in_view_comes_after_the_fact_that_it_replaces(agent, contexts):
    old, new = "I work as a porter.", "I got a new job as a bus driver."
    agent.memory.add([Turn("sam", old)], user="sam")
    for message in (new, "thanks", "Which job should I look for?", "What is my job?"):
        agent.reply(message, user="sam")
    advice, quiz = contexts[-2:]
    assert advice.history[0] == new
    assert new not in quiz.history
    assert quiz.history[-2] == "Which job should I look for?"
    assert [memory.text for memory in quiz.memories if memory.text in (old, new)] == [old, new]


@pytest.mark.parametrize("query", ["my trade", "nature of my work", "i earn a living doing what"])
def test_a_terse_query_is_a_question(agent, query):
    agent.memory.add([Turn("sam", "Spent all day repairing lifts.")], user="sam")
    assert [hit.kind for hit in agent.reply(query, user="sam").memories][:1] == ["turn"]


def test_a_message_with_no_topic_recalls_nothing(agent):
    agent.memory.add([Turn("sam", "Ok, I am ok with my job.")], user="sam")
    assert agent.reply("ok", user="sam").memories == []


def test_other_speakers_keep_their_names(agent, contexts):
    agent.memory.add([Turn("Sam", "I play chess."), Turn("Jo", "I play poker.")], user="sam")
    agent.reply("What do I play?", user="sam")
    agent.reply("What does Sam play?", user="sam")
    assert contexts[0].memories == (Recalled("I play chess."), Recalled("I play poker.", "Jo"))
    assert Recalled("I play chess.", "Sam") in contexts[1].memories


def test_a_retry_is_stored_and_answered_once(agent, contexts):
    replies = [agent.reply("I have a parrot.", user="sam", id="m1") for _ in range(2)]
    assert replies[0] == replies[1]
    assert len(contexts) == len(agent.memory.search("parrot", user="sam")) == 1


def test_an_abandoned_stream_loses_no_message_and_blocks_nothing(agent, contexts):
    stream = agent.stream("I have a parrot.", user="sam")
    next(stream)
    assert [hit.text for hit in agent.reply("My parrot?", user="sam").memories] == [
        "I have a parrot."
    ]
    assert contexts[-1].history == ()
    agent.end_session(user="sam")


def test_a_chat_far_longer_than_the_window(agent, contexts):
    agent.reply("My locker code is 4417.", user="sam")
    for number in range(12):
        agent.reply(f"Filler {number}. " * 150, user="sam")
    agent.reply("What is my locker code?", user="sam")
    assert Recalled("My locker code is 4417.") in contexts[-1].memories
    assert contexts[-1].persona == tuple(PERSONA)


def test_threads_get_the_replies_they_would_get_alone(agent):
    messages = ["Hello", "I ski.", "Any soup?", "Bye"]
    alone = [agent.reply(text, user=f"alone {text}").text for text in messages]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda text: agent.reply(text, user=text).text, messages)) == alone


@pytest.mark.parametrize("message", ["", " \n", "a" * 20_001, None])
def test_a_bad_message_is_refused_at_the_call(agent, message):
    with pytest.raises(InputError, match="the message"):
        agent.stream(message, user="sam")


@pytest.mark.parametrize("persona", [[], "", [" "], ["a" * 200_001], None, [1]])
def test_a_bad_persona_is_refused_before_a_store_is_made(store, persona):
    with pytest.raises(InputError, match="the persona"):
        Agent(persona, store)
    assert not store.exists()


@pytest.mark.parametrize(
    "text",
    [
        "I keep bees. I live on a boat.",
        "- I keep bees.\r\n\r\n-  I live on a boat.  \r\n",
        "1. I keep bees.\n2. I live on a boat.",
    ],
)
def test_a_persona_may_be_typed_in_any_layout(text):
    assert persona_of(text).sentences == tuple(PERSONA)


def test_an_old_yesterday_reaches_the_model_as_a_date(agent, contexts):
    agent.memory.add(
        [Turn("sam", "I ran a marathon last Friday.", datetime(2026, 3, 4))], user="sam"
    )
    agent.reply("When did I run a marathon?", user="sam")
    assert contexts[0].memories == (Recalled("I ran a marathon on Friday 27 February 2026."),)


@pytest.mark.parametrize(
    "message",
    ["Who directed Jaws?", "How do I compute a derivative?", "Octopuses have three hearts."],
)
def test_an_unrelated_message_recalls_nothing(agent, message):
    told = ["I moved to Leeds.", "My parrot is called Zanzibar.", "I work as a nurse."]
    agent.memory.add([Turn("sam", text) for text in told], user="sam")
    assert agent.reply(message, user="sam").memories == []
    recalled = agent.reply("What do you know about me?", user="sam").memories
    assert [hit.text for hit in recalled][:3] == told


def test_a_deleted_message_leaves_the_conversation_and_a_reply_under_way(agent, contexts):
    agent.reply("Hello", user="sam")
    agent.reply("My locker code is 4417.", user="sam")
    stream = agent.stream("What is my locker code?", user="sam")
    agent.memory.delete(stream.memories[0].id, user="sam")
    list(stream)
    assert [said.message for said in agent.history(user="sam")] == ["Hello"]
    agent.reply("What is my locker code?", user="sam")
    assert "4417" not in repr(contexts[-1])


def test_a_turn_reads_only_what_the_one_before_did_not(agent, monkeypatch):
    starts, reader = [], agent.model.reader

    def watched(context, earlier):
        made = reader(context, earlier)
        starts.extend([len(made.tree)] * bool(context.message))
        return made

    monkeypatch.setattr(agent.model, "reader", watched)
    monkeypatch.setattr(agent.model.prompts, "reply_limit", 3)
    for _ in range(8):
        agent.reply("ok", user="sam")
    agent.memory.forget(user="sam")
    agent.reply("ok", user="sam")
    assert starts[:6] == sorted(set(starts[:6]))
    assert starts[6] < starts[5]  # the oldest exchanges left the prompt
    assert starts[8] == starts[0]


def test_a_fact_that_changed_twice_comes_with_the_one_that_holds(agent, monkeypatch):
    told = ["My home is in Hull.", "My home is in Oslo.", "Settled down by Lake Como."]
    agent.memory.add([Turn("sam", text) for text in told], user="sam")
    first, second, third = sorted(hit.id for hit in agent.memory.list(user="sam"))
    with agent.memory.store.writing("sam") as (sql, _):
        query = "UPDATE memories SET replaced_by = ? WHERE id = ?"
        sql.executemany(query, [(second, first), (third, second)])
    search = agent.memory.search
    monkeypatch.setattr(
        agent.memory, "search", lambda *a, **k: [h for h in search(*a, **k) if h.id == first]
    )
    shown = agent.reply("Is my home in Hull?", user="sam").memories
    assert [hit.text for hit in shown] == [told[0], told[2]]


def test_no_user_reads_and_writes_no_memory(agent, contexts):
    agent.reply("I have a parrot.", user="sam")
    assert agent.reply("Do I have a parrot?", user=None, history=[("Hi", "Hello")]).memories == []
    assert contexts[-1].history == ("Hi", "Hello")
    assert agent.memory.users() == ["sam"]


def test_another_try_differs_and_takes_the_place_of_the_first(agent, contexts):
    first = agent.reply("I have a parrot.", user="sam", id="m1")
    second = agent.reply("I have a parrot.", user="sam", id="m1", unlike=[first.text])
    assert second.text != first.text
    assert contexts[-1].history == ()
    assert [said.reply for said in agent.history(user="sam")] == [second.text]
    assert first.candidates[0].text == first.text
    assert [c.rank for c in first.candidates] == sorted(c.rank for c in first.candidates)[::-1]


def test_a_retracted_turn_is_gone_and_its_repeat_stays(agent):
    for id_, text in enumerate(["I have a parrot.", "I have a parrot.", "My code is 4417."]):
        agent.reply(text, user="sam", id=str(id_))
    agent.memory.retract(["1", "2"], user="sam")
    assert [hit.sources for hit in agent.memory.search("parrot code", user="sam")] == [("0",)]
    assert [said.id for said in agent.history(user="sam")] == ["0"]


def test_the_async_twins_leave_the_loop_running(store):
    async def chat(agent):
        replies = asyncio.gather(*(agent.areply(f"I am {name}.", user=name) for name in "abc"))
        for _ in range(3):  # the loop runs on while all three wait inside the model
            assert await asyncio.to_thread(model.started.acquire, timeout=30)
        model.go.set()
        assert [reply.text for reply in await replies] == ["Good day. Bye."] * 3
        assert [piece async for piece in agent.astream("Hi", user="a")] == model.PIECES
        assert [hit.text for hit in await agent.memory.asearch("who", user="b")] == ["I am b."]

        model.go.clear()
        dropped = asyncio.ensure_future(agent.areply("I ski.", user="d"))
        for _ in range(2):
            assert await asyncio.to_thread(model.started.acquire, timeout=30)
        dropped.cancel()
        assert await asyncio.to_thread(model.dropped.acquire, timeout=30)
        assert [hit.text for hit in await agent.memory.alist(user="d")] == ["I ski."]

    model = stand_ins.Model()
    with Agent(PERSONA, store, model=model) as agent, agent.memory.summaries_paused():
        asyncio.run(chat(agent))
