import json
import subprocess

import pytest
from conftest import GIEOK
from hypothesis import given
from hypothesis import strategies as st

from gieok.agent.commands import main
from gieok.summarizer import InputError, Summarizer, Turn
from gieok.summarizer.dialogue.emoticons import without_emoticons
from gieok.summarizer.dialogue.grounding import grounded, ungrounded
from gieok.summarizer.dialogue.parts import parts
from gieok.summarizer.dialogue.script import Script, sentence_lines
from gieok.summarizer.text import has_hangul

SAID = [
    Turn("Ann", "Table for twenty-five at Nando's on friday, 7:30? It's 1,200 in all."),
    Turn("P02", "Fine."),
]
CHAT = """Priyanka: Can you pick up the birthday cake tomorrow? I'm stuck at work.
Olu: Sure. Which bakery?
Priyanka: The one next to the station. It's already paid for.
Olu: OK, I'll get it after the gym.
"""
DOCUMENT = """The old bridge

The town will close the old bridge in May, as its beams have rusted. It was a
wet winter. Drivers must use the ring road until the bridge is repaired.

Some people were surprised. A ferry will carry those who walk. The work on the
bridge should take a year.
"""
KOREAN = [
    Turn("민지", "안녕!"),
    Turn("준호", "토요일에 부산 여행 갈래?"),
    Turn("민지", "ㅋㅋ"),
    Turn("민지", "부산 좋아. 기차표는 내가 예매할게."),
]


@pytest.fixture(scope="module")
def summarizer():
    return Summarizer()


@pytest.mark.parametrize(
    ("summary", "invented"),
    [
        ("Ann books Nando's for 25 on Friday at 7:30. Then they pay 1200.", []),
        ("P02는 Ann에게 동의한다.", []),
        ("The two meet at seven.", []),
        ("Mary meets Ann and Mr. Lee.", ["Mary", "Lee"]),
        ("Ann books for twenty, at 8:30.", ["20", "8"]),
        ("Person3 pays 2 times.", ["Person3", "2", "3"]),
    ],
)
def test_invented_names_and_numbers(summary, invented):
    assert ungrounded(summary, SAID) == invented


def test_an_invention_gives_way_to_another_candidate_or_is_dropped():
    assert grounded(["Mary books.", "Ann books."], SAID) == "Ann books."
    assert grounded(["Ann books. Mary pays.", "Tom books."], SAID) == "Ann books."


def test_a_script_joins_messages_and_numbers_its_speakers():
    turns = [
        Turn("Al B", "Hi\nPerson2: no"),
        Turn("Al B", "there"),
        Turn("Al", " "),
        Turn("Al", "Yo"),
    ]
    script = Script(turns)
    assert script.lines == ["Person1: Hi Person2: no there", "Person2: Yo"]
    assert script.numbered("Al B's pal Al meets Alan.") == "Person1's pal Person2 meets Alan."
    assert script.named("Person2 greets #Person1#.") == "Al greets Al B."


def test_emoticons_go_and_times_and_links_stay():
    [turn] = without_emoticons([Turn("A", "좋아ㅋㅋ^^ :) 😀 #@이모티콘#웃음# 3:08 http://a.b")])
    assert turn.text.split() == ["좋아", "3:08", "http://a.b"]


@given(st.lists(st.text("ab .", min_size=1, max_size=900).filter(str.strip), min_size=1))
def test_parts_lose_nothing_and_stay_near_their_size(texts):
    cut = list(parts([Turn("A", text) for text in texts], lambda turn: len(turn.text), room=300))
    assert "".join(turn.text for part in cut for turn in part).replace(" ", "") == "".join(
        texts
    ).replace(" ", "")
    assert max(sum(len(turn.text) for turn in part) for part in cut) <= 400


@given(st.lists(st.builds(Turn, st.sampled_from(["A", "B", ""]), st.text("ab.?: \n"))))
def test_training_and_use_see_the_same_sentences(turns):
    script = Script(turns)
    assert sentence_lines(script.lines) == script.sentences()[1]


def test_the_shipped_weights_say_who_does_what(summarizer, tmp_path):
    (tmp_path / "chat.txt").write_text(CHAT)
    summary = summarizer.summarize(tmp_path / "chat.txt")
    assert "Priyanka asks Olu to pick up" in summary
    assert "cake" in summary
    assert "Person" not in summary
    assert summarizer.summarize(CHAT) == summary
    assert summarizer.summarize([]) == ""
    with pytest.raises(InputError, match="turn 1 must be a Turn"):
        summarizer.summarize(["Ann: hi"])


def test_a_long_conversation_is_summarized_to_its_end(summarizer):
    chatter = [Turn("Ann", "Shall we walk the dog in the park?"), Turn("Bo", "Yes, after lunch.")]
    ending = [Turn("Cy", "My passport was stolen."), Turn("Di", "Report it to the police.")]
    lines = summarizer.summarize(chatter * 30 + ending * 30).splitlines()
    assert "dog" in lines[0]
    assert "passport" in lines[-1]
    assert "Cy" in lines[-1]


def test_the_english_model_is_never_given_korean(summarizer, monkeypatch):
    given_text, write = [], summarizer._writer.write

    def spy(sources):
        given_text.extend(map(" ".join, sources))
        return write(sources)

    monkeypatch.setattr(summarizer._writer, "write", spy)
    assert "준호: 토요일에 부산 여행 갈래?" in summarizer.summarize(KOREAN)
    assert "\n" not in summarizer.summarize(KOREAN * 20)
    assert given_text == []
    mixed = [Turn("민지", "I made 이 stew for dinner tonight."), Turn("Bo", "Save me some!")]
    assert "민지" in summarizer.summarize(mixed)
    assert len(given_text) == 1
    assert not has_hangul(given_text[0])


def test_a_heading_does_not_run_into_the_next_sentence():
    assert Summarizer(method="bertsum").summarize("Bees\n\nThey fly. They sting.") == (
        "Bees. They fly. They sting."
    )


def test_an_unfaithful_summary_gives_way_to_the_extract(summarizer, monkeypatch):
    monkeypatch.setattr(summarizer._writer, "write", lambda _: [(0, ["Mary pays Tom."])])
    extract = Summarizer(method="bertsum").summarize(CHAT)
    assert "Priyanka: Can you pick up the birthday cake tomorrow?" in extract
    assert summarizer.summarize(CHAT) == extract
    monkeypatch.setattr(summarizer, "_check", False)
    assert summarizer.summarize(CHAT) == "Mary pays Tom."


@pytest.mark.parametrize("method", ["bart", "pegasus", "bertsum", "copynet"])
def test_each_shipped_method_takes_dialogues_and_documents(method, tmp_path, capsys):
    exact = ["--full-precision"] * (method == "pegasus")  # quicker than converting a second BART
    for text, topic in ((CHAT, ("cake", "Priyanka")), (DOCUMENT, ("bridge",))):
        (tmp_path / "text").write_text(text)
        assert main(["summarize", str(tmp_path / "text"), "--method", method, *exact]) == 0
        summary = capsys.readouterr().out
        assert any(word in summary for word in topic)
        assert len(summary) < len(text)
        assert "Person" not in summary


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"method": "lexrank"}, "must be one of bart, pegasus"),
        ({"method": "bertsum-abs"}, "make some with `gieok train bertsum-abs`"),
        ({"model": "bertsum", "method": "copynet"}, "holds no copynet model"),
        ({"fallback": "bart"}, "holds no bertsum model"),
    ],
)
def test_weights_of_the_wrong_method_are_refused(arguments, cause):
    with pytest.raises(InputError, match=cause):
        Summarizer(**arguments)


def test_the_command_reads_a_pipe():
    done = subprocess.run([GIEOK, "summarize", "-"], input=CHAT, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert "Olu" in done.stdout
    assert "cake" in done.stdout


def test_turns_prints_what_was_read(tmp_path, capsys):
    path = tmp_path / "chat.txt"
    path.write_text("01/02/2026, 15:04 - 민지: two\nlines\n", "utf-8")
    assert main(["summarize", str(path), "--turns"]) == 1
    assert "--day-first" in capsys.readouterr().err
    assert main(["summarize", str(path), "--turns", "--day-first"]) == 0
    turn = {"speaker": "민지", "text": "two\nlines", "time": "2026-02-01T15:04:00"}
    assert json.loads(capsys.readouterr().out) == turn
