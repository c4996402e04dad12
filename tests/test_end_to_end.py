"""The main job, with the shipped weights."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import zipfile

import pytest
from conftest import GIEOK, ROOT, SERVER_URL, examples

from gieok.agent import Agent
from gieok.agent.commands import parse

EXAMPLES = [code for code in examples("python") if SERVER_URL not in code]
COMMANDS = re.findall(r"^gieok .*", "".join(examples("sh")).replace("\\\n", ""), re.M)
PERSONA = "I'm Hana.\nI bake bread for a living.\nI live in Busan.\n"
# Runs the command from the given folder, and reports each attempt to reach the network.
WITHOUT_NETWORK = """
import sys
def watch(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo"):
        print("network:", arguments, file=sys.stderr)
        raise OSError("no network")
sys.addaudithook(watch)
import gieok.agent.commands as commands
assert commands.__file__.startswith(sys.argv[1]), commands.__file__
sys.exit(commands.main(sys.argv[2:]))
"""


def chat(folder, user, *messages, command=(GIEOK,), **environment):
    (folder / "persona.txt").write_text(PERSONA)
    done = subprocess.run(
        [*command, "chat", "--persona", "persona.txt", "--store", "bot.db", "--user", user],
        input="\n".join(messages) + "\n",
        cwd=folder,
        env=os.environ | environment,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert "network:" not in done.stderr, done.stderr
    return done.stdout.splitlines()


def test_it_remembers_after_a_restart_and_tells_nobody_else(tmp_path):
    told = [
        "Hi! My name is Priya.",
        "Last month I adopted a cat called Miso.",
        "i'm a plumber, been doing it for years",
        "We live in Leeds, near the river.",
    ]
    assert len(chat(tmp_path, "priya", *told)) == 4
    about_user = ["What's my cat called?", "what do i do for work", "Where do I live?"]
    about_agent = ["What's your name?", "What do you do for a living?", "Where do you live?"]
    replies = chat(tmp_path, "priya", *about_user, *about_agent)
    values = ["Miso", "plumber", "Leeds", "Hana", "bread", "Busan"]
    owners = ["You"] * 3 + ["I|My"] * 3
    rivals = [values[3:]] * 3 + [[*values[:3], "Priya"]] * 3
    for reply, value, owner, others in zip(replies, values, owners, rivals, strict=True):
        assert [known for known in [value, *others] if known in reply] == [value], replies
        assert re.fullmatch(rf"({owner}).* .*\w[.!?]", reply), replies

    for reply in chat(tmp_path, "omar", *about_user):
        assert not any(value in reply for value in values), reply
        assert re.search(r"don't|haven't", reply), reply


def test_a_change_counts_at_once(tmp_path):
    with Agent(PERSONA, tmp_path / "bot.db") as agent:
        agent.reply("I live in Hull.", user="sam")
        agent.end_session(user="sam")
        agent.reply("just moved to Oslo last week", user="sam")
        reply = agent.reply("Where do I live?", user="sam").text
    assert "Oslo" in reply
    assert "Hull" not in reply


def test_the_wheel_chats_outside_the_checkout_with_no_network(tmp_path):
    Agent(PERSONA, tmp_path / "bot.db").close()  # the first download
    source, site = tmp_path / "source", tmp_path / "site"
    shutil.copytree(
        ROOT, source, ignore=shutil.ignore_patterns(".*", "build", "runs", "*.egg-info")
    )
    subprocess.run([sys.executable, "-m", "build", source], check=True, capture_output=True)
    [wheel] = (source / "dist").glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(site)
    for package in ("agent", "demo", "summarizer", "training"):
        files = [f for f in (source / package).rglob("*") if f.is_file() and f.suffix != ".pyc"]
        assert [f for f in files if not (site / "gieok" / f.relative_to(source)).exists()] == []
    assert wheel.stat().st_size < 60e6

    command = [sys.executable, "-c", WITHOUT_NETWORK, str(site)]
    [reply] = chat(tmp_path, "sam", "What is your name?", command=command, PYTHONPATH=str(site))
    assert "Hana" in reply


@pytest.mark.parametrize("example", EXAMPLES, ids=range(len(EXAMPLES)))
def test_an_example_of_the_docs_prints_what_it_says(example, tmp_path, monkeypatch, capsys):
    [promised] = re.findall("# says: (.+)", example)
    monkeypatch.chdir(tmp_path)
    exec(example, {})
    assert promised in capsys.readouterr().out


@pytest.mark.parametrize("command", COMMANDS, ids=range(len(COMMANDS)))
def test_a_command_of_the_docs_is_understood(command):
    assert callable(parse(shlex.split(command.removesuffix("&&"), comments=True)[1:]).run)


def test_the_architecture_page_names_real_files():
    page = (ROOT / "docs/architecture.md").read_text("utf-8")
    paths = re.findall(r"\b(?:agent|summarizer|training)/[\w/]*(?:\.py)?", page)
    assert len(paths) > 30
    assert [path for path in paths if not (ROOT / path).exists()] == []
