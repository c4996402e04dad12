"""`gieok memory`, with importing and exporting."""

import json
from pathlib import Path

import pytest
from conftest import FIXTURES

from gieok.agent import Memory, Turn, export_lines, read_import
from gieok.agent.commands import main
from gieok.agent.memory.storage.conversations import Conversations
from gieok.summarizer.transcripts import read_transcripts

CHAT = "Sam Lee: I keep bees.\nsam: ok\nSam Lee: Yes.\nsam: I fly kites.\nSam Lee: Yes.\n"


@pytest.fixture
def run(store, summarizer, capsys):
    def run(action, *arguments, code=0):
        user = [] if action == "users" else ["--user", "sam"]
        assert main(["memory", action, *map(str, arguments), "--store", str(store), *user]) == code
        out, error = capsys.readouterr()
        return error if code else out

    summarizer.go.set()
    return run


@pytest.fixture
def chat(tmp_path):
    path = tmp_path / "chat.txt"
    path.write_text(CHAT)
    return path


def turns_of(run):
    hits = map(json.loads, run("list", "--json").splitlines())
    return [hit for hit in hits if hit["kind"] == "turn"][::-1]


def test_one_memory_from_adding_to_forgetting(run):
    assert "there is no store at" in run("list", code=1)
    run("add", "I keep \x1b[2Jbees.")
    [hit] = turns_of(run)
    assert run("search", "hives", "-k", 1).endswith("I keep  [2Jbees.\n")
    run("edit", hit["id"], "I keep goats.")
    assert [line.split("  ")[-1].strip() for line in run("list").splitlines()] == [
        "sam: I keep goats.",
        "sam: So: I keep goats.",
    ]
    run("delete", hit["id"])
    assert (run("list"), run("users")) == ("", "sam\n")
    assert "has no memory with the id" in run("delete", hit["id"], code=1)
    run("forget")
    assert "has no user 'sam'" in run("forget", code=1)


@pytest.mark.parametrize("path", sorted((FIXTURES / "transcripts").iterdir()), ids=lambda p: p.name)
def test_every_format_imports_whole_and_once(run, store, path):
    said = [(t.speaker, t.text) for one in read_transcripts(path) for t in one.turns]
    assert run("import", path) == f"Added {len(said)} of {len(said)} turns.\n"
    assert run("import", path) == f"Added 0 of {len(said)} turns.\n"
    records = [*map(json.loads, run("export").splitlines())]
    assert [(record["speaker"], record["text"]) for record in records] == said
    assert {record["stage"] for record in records} == {"compared"}


def test_the_speaker_option_says_whose_facts_are_the_users(run, chat):
    assert "it has 'Sam Lee', 'sam'" in run("import", chat, "--speaker", "Jo", code=1)
    run("import", chat)
    assert {hit["speaker"] for hit in turns_of(run) if hit["own"]} == {"sam"}
    assert run("import", chat, "--speaker", "sam lee") == "Added 0 of 5 turns.\n"
    assert {hit["speaker"] for hit in turns_of(run) if hit["own"]} == {"Sam Lee"}


def test_a_later_export_adds_what_is_new_and_not_what_was_deleted(run, chat):
    run("import", chat)
    run("delete", turns_of(run)[0]["id"])
    chat.write_text(CHAT + "sam: " + "On and on. " * 2000)
    assert run("import", chat) == "Added 2 of 7 turns.\n"
    assert "bees" not in run("export")


def test_two_files_may_use_the_same_ids(run, tmp_path):
    for text, added in (("I ski.", 1), ("I row.", 1), ("I row.", 0), ("I ski.", 0)):
        (tmp_path / "m.json").write_text(json.dumps([{"id": "1", "speaker": "sam", "text": text}]))
        assert run("import", tmp_path / "m.json") == f"Added {added} of 1 turns.\n"
    assert turns_of(run)[0]["sources"] == ["1"]


def without_ids(memory, user):
    hits = memory.list(user=user)
    texts = {hit.id: hit.text for hit in hits}
    return [(h.text, h.speaker, h.own, h.time, h.sources, texts.get(h.replaced_by)) for h in hits]


def test_an_export_is_restored_whole(run, store, any_store, tmp_path):
    said = ["My home is Hull", "My home is York", "Line one.\n\u2028고양이 둘.", "A secret", "Bye"]
    with Memory(store) as memory:
        conversations = Conversations(memory.store)
        memory.add([Turn("sam", said[0])], user="sam", in_conversation=True)
        conversations.open_new("sam")
        ids = memory.add([Turn("sam", t) for t in said[1:]], user="sam", in_conversation=True)
        *_, edition = conversations.latest("sam", lambda _: 1)
        conversations.set_reply("sam", ids[-1], "See you.", edition)
        memory.summarize(user="sam")
        memory.delete(memory.search("secret", user="sam")[0].id, user="sam")
        memory.summarize(user="sam")
        before = without_ids(memory, "sam")
    assert "My home is York" in [later for *_, later in before]
    path = tmp_path / "sam.jsonl"
    run("export", path)
    assert path.stat().st_mode & 0o777 == 0o600
    assert "exists already" in run("export", store, code=1)
    with Memory(any_store, namespace="new") as memory:
        assert [read_import(path, user="new").into(memory) for _ in range(2)] == [5, 0]
        assert without_ids(memory, "new") == before
        assert "".join(export_lines(memory, user="new")) == path.read_text("utf-8")
        assert [
            said.reply for said in Conversations(memory.store).latest("new", lambda _: 9)[0]
        ] == ["See you."]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"gieok_export": 2}, "newer gieok"),
        ({"time": "soon"}, "Invalid isoformat"),
        ({"text": None}, "text of record 2 must be a string"),
        ({"memories": [{"kind": "dream", "text": "x"}]}, "neither a turn nor a summary"),
    ],
)
def test_a_bad_export_is_refused_whole(run, tmp_path, change, cause):
    run("add", "I keep bees.")
    record = json.loads(run("export"))
    lines = [json.dumps(record | {"id": "a"}), json.dumps(record | {"id": "b"} | change)]
    Path(tmp_path, "bad.jsonl").write_text("\n".join(lines))
    assert cause in run("import", tmp_path / "bad.jsonl", code=1)
    assert json.loads(run("export")) == record


def test_a_document_is_not_imported(run, tmp_path):
    (tmp_path / "essay.txt").write_text("Bees fly far. They come home at dusk.")
    assert "is a document, not a chat" in run("import", tmp_path / "essay.txt", code=1)
