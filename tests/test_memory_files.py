"""The store's file or server: what opens, what is refused, and what survives."""

import resource
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import psycopg
import pytest
from conftest import FIXTURES

from gieok.agent import InputError, Memory, StoreError, Turn
from gieok.agent.memory.storage.conversations import Conversations

pytestmark = pytest.mark.usefixtures("summarizer")


@pytest.mark.parametrize("version", [1, 2])
def test_a_store_of_each_format_opens_whole(store, version):
    shutil.copy(FIXTURES / "stores" / f"format_{version}.sqlite", store)
    with Memory(store, background=False) as memory:
        listed = {(h.kind, h.text, h.sources, h.own) for h in memory.list(user="sam")}
        assert listed >= {
            ("turn", "I moved to Leeds last Friday and I love it.", ("m1",), True),
            ("summary", "I moved to Leeds last Friday.", ("m1",), True),
            ("turn", "어제 고양이를 입양했어요", ("m2",), False),
            ("turn", "My parrot is called Zanzibar.", ("m3",), True),
        }
        hit = memory.search("which city is home?", user="sam", kind="summary")[0]
        assert hit.dated_text == "I moved to Leeds on Friday 27 February 2026."
        [exchange], *_ = Conversations(memory.store).latest("sam", lambda _: 3)
        assert exchange.reply == "What a fine name."


@pytest.mark.parametrize(
    "damage", ["x''", "zeroblob(768)", "x'ffff'", "'text'", f"x'{'ff' * 768}'"], ids=len
)
def test_a_damaged_vector_is_made_anew(store, damage):
    with Memory(store) as memory:
        memory.add([Turn("Sam", "I moved to Leeds."), Turn("Sam", "I keep bees.")], user="sam")
        before = memory.search("which city is home?", user="sam")
    with closing(sqlite3.connect(store)) as file, file:
        file.execute(f"UPDATE memories SET vector = {damage}, terms = ''")
    with Memory(store) as memory:
        assert memory.search("which city is home?", user="sam") == before


def test_the_store_is_private_even_in_a_file_made_for_it(store):
    store.touch(0o644)
    with Memory(store) as memory:
        memory.add([Turn("Sam", "I keep bees.")], user="sam")
        assert [file.stat().st_mode & 0o777 for file in store.parent.iterdir()] == [0o600] * 3


def test_a_full_disk_gives_an_error_and_loses_nothing(store):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    assert signal.getsignal(signal.SIGXFSZ) == signal.SIG_IGN
    with Memory(store, background=False) as memory:
        memory.add([Turn("Sam", "I keep bees.")], user="sam")
    try:
        with Memory(store, background=False) as memory:
            resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, limits[1]))
            with pytest.raises(StoreError, match=r"cannot use the store .*(full|size limit)"):
                memory.add([Turn("Sam", f"Hive {n}.") for n in range(200)], user="sam")
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, limits[1]))
        with Memory(store, background=False) as memory:
            assert [hit.text for hit in memory.search("bees", user="sam")] == ["I keep bees."]
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    with Memory(store, background=False) as memory:
        memory.add([Turn("Sam", "I sell honey.")], user="sam")
        assert len(memory.list(user="sam")) == 2


def test_no_turn_is_lost_to_a_kill(any_store):
    kills = 200 if isinstance(any_store, Path) else 40
    script = Path(__file__).with_name("kill_writers.py")
    done = subprocess.run(
        [sys.executable, script, any_store, str(kills)], capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (0, "")
    events = [line.split() for line in done.stdout.splitlines()]
    returned = {id_ for event, id_ in events if event == "added"}
    unfinished = [int(count) for event, count in events if event == "killed"]
    assert len(unfinished) == kills
    assert len(returned) > kills / 2
    assert sum(map(bool, unfinished)) > kills / 4  # many kills came amid the summaries
    with Memory(any_store, background=False) as memory, memory.store.reading() as sql:
        rows = sql.execute(
            "SELECT turns.id, stage, count(*) FROM turns JOIN memories ON turn = seq "
            "GROUP BY turns.id, stage"
        ).fetchall()
        if isinstance(any_store, Path):
            assert sql.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    assert returned <= {id_ for id_, *_ in rows}
    assert {(stage, memories) for _, stage, memories in rows} <= {(0, 1), (1, 2), (2, 2)}


def test_postgres_goes_on_after_a_restart_and_keeps_its_password_out_of_errors(server):
    url = server.new_database()
    with Memory(url, background=False) as memory:
        memory.add([Turn("Sam", "I keep bees.")], user="sam")
        server.control("stop")
        try:
            with pytest.raises(StoreError, match="cannot use the PostgreSQL database") as raised:
                memory.search("bees", user="sam")
        finally:
            server.control("start")
        assert "hunter2" not in str(raised.value)
        assert memory.search("bees", user="sam")[0].text == "I keep bees."
    with psycopg.connect(url) as connection:
        connection.execute("UPDATE gieok.format SET version = 99")
    with pytest.raises(StoreError, match="newer gieok"):
        Memory(url)


@pytest.mark.parametrize(
    "url", ["mysql://me:hunter2@db/bot", Path("postgresql://me:hunter2@db/bot")]
)
def test_another_url_does_not_become_a_file(url, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match="starts with postgresql://"):
        Memory(url)
    assert list(tmp_path.iterdir()) == []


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
