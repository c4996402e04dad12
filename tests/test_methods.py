"""One contract for every method: `gieok train`, `summarize`, `eval summary`, and the memory."""

import json

import pytest
from conftest import CHATS, FIXTURES

from gieok.agent import Memory, Turn
from gieok.agent.commands import main
from gieok.summarizer import FactWriter, Summarizer

DOCUMENT = {"document": "my bees swarmed again . it rained .", "summary": "my bees swarmed ."}
ABSTRACTIVE = "--steps 200 --learning-rate 0.01 --warm-up 10 --encoder-warm-up 20 --layers 1"
RECIPES = {
    "pegasus": "--base {bart} --full --stages gsg:2,finetune:200 --regularizer none",
    "bertsum": "--base {bert} --steps 60",
    "bertsum-abs": f"--base {{bert}} {ABSTRACTIVE}",
    "copynet": "--width 32 --steps 120",
}


@pytest.fixture
def train(tiny_bart, tiny_bert, tmp_path):
    def run(method, corpus, *more):
        options = RECIPES[method].format(bart=tiny_bart, bert=tiny_bert).split()
        shared = ["--output", str(tmp_path), "--learning-rate", "0.01", "--save-every", "500"]
        return main(["train", method, str(corpus), *shared, *options, *more])

    return run


def printed(capsys, *command):
    assert main(list(map(str, command))) == 0
    return capsys.readouterr().out.strip()


@pytest.mark.parametrize("method", RECIPES)
def test_it_learns_dialogues_and_documents(method, train, corpus, tmp_path, capsys):
    corpus.write_text(json.dumps([*json.loads(corpus.read_text()), DOCUMENT]))
    assert train(method, corpus) == 0
    chosen = ("--method", method, "--model", tmp_path, "--full-precision")  # no conversion
    report = json.loads(printed(capsys, "eval", "summary", corpus, "--json", *chosen))
    assert report["examples"] == len(CHATS) + 1
    (tmp_path / "text").write_text("Di: hello\n민지: we won the match !")
    summary = printed(capsys, "summarize", tmp_path / "text", *chosen)
    if method == "bertsum":  # each text has under four sentences
        assert summary == "Di: hello 민지: we won the match !"
    else:
        assert (summary, report["rougeL"]) == ("민지 won the match .", 100)


@pytest.mark.parametrize("method", [*RECIPES][1:])  # a BART's facts have a test of their own
def test_it_learns_to_write_the_memory(method, train, tmp_path, store):
    assert train(method, FIXTURES / "msc_summary.jsonl", "--facts") == 0
    turns = [Turn("Jo", "What do you paint?"), Turn("Sam", "Signs, mostly.")]
    fact = "Signs, mostly." if method == "bertsum" else "I paint signs."
    with Memory(store, summarizer=tmp_path, background=False) as memory:
        memory.add(turns, user="sam")
        memory.summarize(user="sam")
        assert fact in [hit.text for hit in memory.search("signs", user="sam", kind="summary")]

    def interrupt():
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):  # as a reply stops the background work
        FactWriter(tmp_path).facts([("Signs, mostly.", "")], interrupt)


@pytest.mark.parametrize("method", ["bertsum-abs", "copynet"])
def test_text_past_the_window_is_summarized_in_parts(method, train, corpus, tmp_path):
    assert train(method, corpus, "--steps", "1") == 0
    turns = [Turn("A", "a. " * 200), Turn("B", "b. " * 200)]
    assert Summarizer(tmp_path, check=False).summarize(turns * 2).count("\n") >= 2


def test_a_gru_learns_korean(train, aihub, tmp_path, capsys):
    assert train("copynet", aihub) == 0
    report = printed(capsys, "eval", "summary", aihub, "--json", "--model", tmp_path)
    assert json.loads(report)["rougeL"] == 100


@pytest.mark.parametrize("method", RECIPES)
def test_a_file_with_no_summaries_is_refused(method, train, capsys):
    assert train(method, FIXTURES / "transcripts" / "typed.txt") == 1
    assert "hold no summary" in capsys.readouterr().err
