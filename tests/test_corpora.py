import json

import pytest
from conftest import FIXTURES

from gieok.agent import InputError
from gieok.agent.model.prompt import Context, Recalled
from gieok.summarizer.facts.source import Source
from gieok.training.corpora.chat import read_dialogues
from gieok.training.corpora.dialogue import Dialogue, Exchange
from gieok.training.corpora.msc_facts import learnable, read_meetings
from gieok.training.corpora.split import split

CONVAI2 = FIXTURES / "convai2.txt"


def written(tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode())
    return tmp_path / name


def test_convai2():
    first, second = read_dialogues(CONVAI2)
    history = ("hello , how was your day ?", "busy , my bees swarmed again .")
    persona = ("i keep bees.", "i live on a boat.")
    assert first.exchanges[1] == Exchange(
        Context(persona, "where do you keep them ?", history, tokenized=True),
        "on the deck of my boat .",
        ("blue , i think .", "we won the match !"),
    )
    assert second.exchanges[0].context.message == ""
    assert second.exchanges[1].context.history == ("hi ! i just finished a sign for a bakery .",)


def test_convai2_as_windows_saves_it(tmp_path):
    text = "\ufeff" + CONVAI2.read_text().replace("\n", "\r\n\r\n")
    assert read_dialogues(written(tmp_path, "VALID.TXT", text)) == read_dialogues(CONVAI2)


def test_two_sided_personachat_casts_each_speaker_as_the_agent(tmp_path):
    text = "partner's persona: i ski.\t['i']\nyour persona: i row.\n"
    text += "1\thi .\n2\tboats !\t['i']\n3\tno .\n"
    second, first, *again = read_dialogues(written(tmp_path, "a.txt", text * 2))
    assert again == [second, first]
    assert second.exchanges == (Exchange(Context(("i row.",), "hi .", tokenized=True), "boats !"),)
    assert first.exchanges == (
        Exchange(Context(("i ski.",), "", tokenized=True), "hi ."),
        Exchange(Context(("i ski.",), "boats !", ("hi .",), tokenized=True), "no ."),
    )


def test_pairs_of_persona_sentence_and_reply(tmp_path):
    pairs = [["i row.", "i row and ski ."], ["i ski.", "i row and ski ."], ["i ski.", "snow !"]]
    [dialogue] = read_dialogues(written(tmp_path, "a.json", json.dumps(pairs)))
    context = Context(("i row.", "i ski."), "", tokenized=True)
    assert dialogue.exchanges == (Exchange(context, "i row and ski ."), Exchange(context, "snow !"))


def test_a_written_chat_with_memories(tmp_path):
    text = """[[chat]]
        persona = ["I row."]
        memories = ["I keep bees."]
        turns = ["hi", "How are the bees?"]"""
    [dialogue] = read_dialogues(written(tmp_path, "a.toml", text))
    [exchange] = dialogue.exchanges
    assert exchange.context == Context(("I row.",), "hi", memories=(Recalled("I keep bees."),))
    assert exchange.reply == "How are the bees?"


def test_xpersona(tmp_path):
    text = json.dumps([{"persona": ["I row."], "dialogue": [["Hi.", "Hello."]]}])
    [dialogue] = read_dialogues(written(tmp_path, "a.json", text))
    assert dialogue.exchanges == (Exchange(Context(("I row.",), "Hi."), "Hello."),)


def test_personachat_json_with_uneven_candidates(tmp_path):
    def record(persona):
        utterances = [
            {"history": ["hi ."], "candidates": ["no .", "blue .", "hello ."]},
            {"history": ["hi .", "hello .", "boats ?"], "candidates": ["yes !"]},
        ]
        return {"personality": [persona], "utterances": utterances}

    parts = {"train": [record("i row .")], "valid": [record("i ski .")]}
    path = written(tmp_path, "a.json", json.dumps(parts, indent=2))
    [dialogue] = read_dialogues(path)
    assert dialogue.exchanges == (
        Exchange(Context(("i row .",), "hi .", tokenized=True), "hello .", ("no .", "blue .")),
        Exchange(Context(("i row .",), "boats ?", ("hi .", "hello ."), tokenized=True), "yes !"),
    )
    [dialogue] = read_dialogues(path, to_evaluate=True)
    assert dialogue.exchanges[0].context.persona == ("i ski .",)


def test_messages(tmp_path):
    messages = [
        {"role": "system", "content": "I row. I ski."},
        {"role": "assistant", "content": "welcome"},
        {"role": "User", "content": [{"type": "text", "text": "hi"}]},
        {"role": "user", "content": "any news"},
        {"role": "assistant", "content": None, "tool_calls": []},
        {"role": "tool", "content": "{}"},
        {"role": "assistant", "content": "none"},
        {"role": "user", "content": "bye"},
    ]
    line = json.dumps({"messages": messages})
    first, second = read_dialogues(written(tmp_path, "a.jsonl", f"{line}\r\n\r\n{line}"))
    persona = ("I row.", "I ski.")
    assert first == second
    assert first.exchanges == (
        Exchange(Context(persona, ""), "welcome"),
        Exchange(Context(persona, "hi any news", ("welcome",)), "none"),
    )


@pytest.mark.parametrize(
    "text",
    [
        'message,reply\n"hi, you",hello\n배고파,밥 먹어요',
        "\ufeffMy chats\r\n\r\n A ; Q ;label\r\nhello;hi, you;0\r\n;;\r\n밥 먹어요;배고파\r\n",
        "user\tMESSAGE\tResponse\n7\thi, you\thello\n8\tunanswered\t\n9\t배고파\t밥 먹어요",
    ],
)
def test_pairs_in_any_layout(tmp_path, text):
    assert [d.exchanges for d in read_dialogues(written(tmp_path, "a.CSV", text))] == [
        (Exchange(Context((), "hi, you"), "hello"),),
        (Exchange(Context((), "배고파"), "밥 먹어요"),),
    ]


def test_synthetic_drops_placeholders(tmp_path):
    text = (
        "user 1 personas,user 2 personas,Best Generated Conversation\n"
        'I ski.,I row.,"User 1: I am [name].\nUser 2: Hi.\nUser 1: Boats?\nUser 2: Yes!"\nx,y,\n'
    )
    [dialogue] = read_dialogues(written(tmp_path, "a.csv", text))
    assert dialogue.exchanges == (Exchange(Context(("I row.",), "Boats?"), "Yes!"),)


def test_a_later_meeting_recalls_related_facts(tmp_path):
    record = {
        "personas": [["I ski. I keep bees."], ["I row."]],
        "dialog": [{"text": "Hi."}, {"text": "How are the bees?"}],
        "metadata": {"initial_data_id": "pair-1"},
    }
    dialogue, other_side = read_dialogues(written(tmp_path, "test.txt", json.dumps(record)))
    assert other_side.exchanges == (Exchange(Context(("I ski.", "I keep bees."), ""), "Hi."),)
    assert dialogue.exchanges[0].context == Context(
        ("I row.",), "Hi.", memories=(Recalled("I keep bees."),)
    )
    [dialogue] = read_dialogues(tmp_path / "test.txt", to_evaluate=True)
    assert dialogue.exchanges[0].context.memories == ()  # only the reply names the bees


def test_the_split_keeps_groups_whole_and_never_starves_training():
    dialogues = [Dialogue((), f"pair {number // 2}") for number in range(800)]
    training, held_out = split(dialogues)
    assert len(training) + len(held_out) == 800
    assert 0 < len(held_out) < 80
    assert {d.group for d in training}.isdisjoint(d.group for d in held_out)
    assert split(held_out[:2]) == (held_out[:2], [])


def test_facts_that_are_not_in_their_turn_are_not_learnt():
    assert list(learnable(read_meetings(FIXTURES / "msc_summary.jsonl")[0])) == [
        (Source("Hello! I keep bees on a boat."), "I keep bees."),
        (Source("Signs, mostly.", "What do you paint?"), "I paint signs."),
        (Source("Oh nice."), ""),
    ]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.txt", "", "holds no dialogue"),
        ("a.txt", "hello\tthere", "line 1 does not start with a turn number"),
        ("a.txt", "1 hello there", "line 1 has no tab"),
        ("a.json", "[{}]", "has none of the fields messages"),
        ("a.json", '{"utterances": [{}]}', "lacks the field 'candidates'"),
        ("a.jsonl", '{"messages": []}\n{', "a.jsonl is not a chat corpus: .* line 2"),
        ("a.jsonl", '{"messages": [{"role": "narrator"}]}', "the role 'narrator'"),
        ("a.json", '{"persona": [], "dialogue": [["hi", null]]}', "is null, or is not text"),
        ("a.toml", '[[chat]]\nturns = ["hi"]', "ends with 'hi' lacks its last reply"),
        ("a.csv", "Hi.,Hello.", "no header row names the columns"),
        ("a.csv", "Q,A\nHi, you,Hello.", "line 2 has more cells than the header"),
    ],
)
def test_a_malformed_corpus_is_named(tmp_path, name, text, cause):
    with pytest.raises(InputError, match=cause):
        read_dialogues(written(tmp_path, name, text))
