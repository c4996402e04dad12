import os
import subprocess
import sys

import pytest
from conftest import GIEOK

from gieok.agent import Memory


def gieok(*arguments, stdin=b"", **environment):
    command = [GIEOK, *map(str, arguments)]
    done = subprocess.run(
        command, input=stdin, capture_output=True, env=os.environ | environment, timeout=400
    )
    return done.returncode, done.stdout.decode(), done.stderr.decode()


@pytest.fixture
def tiny(store, tiny_gpt2, tiny_bart):
    with Memory(store, summarizer=tiny_bart) as memory:
        memory.load_models()  # so that no download bar reaches the command's stderr
    return ["chat", "--store", str(store), "--model", tiny_gpt2, "--summarizer", tiny_bart]


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [(["--help"], ["numpy", "torch"]), (["chat", "--help"], ["torch", "gieok.training", "gradio"])],
)
def test_help_imports_little(arguments, unwanted):
    code, out, imports = gieok(*arguments, PYTHONPROFILEIMPORTTIME="1")
    imported = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert (code, out.split()[:2]) == (0, ["usage:", "gieok"])
    assert "argparse" in imported
    assert imported.isdisjoint(unwanted)


@pytest.mark.parametrize(
    ("option", "content", "cause"),
    [
        ("--persona", None, "No such file"),
        ("--persona", b" \n", "is empty"),
        ("--persona", b"I am. " * 40_000, "the limit is 200,000"),
        ("--persona", "I am Zoë.".encode("utf-16"), "not UTF-8"),
        ("--store", b"my diary", "not a gieok store"),
    ],
    ids=["missing", "empty", "huge", "utf-16", "not a store"],
)
@pytest.mark.parametrize("command", ["chat", "demo"])
def test_a_bad_file_gets_one_line(tmp_path, command, option, content, cause):
    path = tmp_path / "file"
    if content:
        path.write_bytes(content)
    code, out, error = gieok(command, option, path, stdin=b"hi\n")
    assert (code, out, error.count("\n")) == (1, "", 1)
    assert cause in error
    assert str(path) in error


def test_a_model_that_cannot_be_fetched_gets_one_line():
    code, out, error = gieok("chat", "--model", "gieok/absent", HF_HUB_OFFLINE="1")
    assert (code, out, error.count("\n")) == (1, "", 1)
    assert "cannot load the model 'gieok/absent'" in error


def test_bad_lines_in_a_pipe_are_named_and_the_rest_answered(tiny, store):
    lines = [b"I have a parrot.", b"", b"a" * 100_000, b"\xff", "I like 김치.".encode()]
    code, out, error = gieok(*tiny, stdin=b"\r\n".join(lines))
    assert code == 1
    assert [bool(line) for line in out.splitlines()] == [True, False, False, False, True]
    assert error.splitlines() == [
        "gieok: line 2: the message is empty",
        "gieok: line 3: the message is too long: the limit is 20,000 characters",
        "gieok: line 4: the message is not valid UTF-8 text",
    ]
    with Memory(store) as memory:
        hits = memory.search("parrot 김치", user="user")
    assert {hit.text for hit in hits} == {"I have a parrot.", "I like 김치."}


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_the_prompt_in_a_terminal(tiny):
    keyboard, terminal = os.openpty()
    os.write(keyboard, b"hello\n\nagain\n/quit\n")
    done = subprocess.run([GIEOK, *tiny], stdin=terminal, capture_output=True, text=True)
    os.close(keyboard)
    os.close(terminal)
    assert (done.returncode, done.stderr) == (0, "gieok: the message is empty\n")
    assert (done.stdout.count("you> "), done.stdout.count("bot> ")) == (4, 2)
