"""The int8 engines against torch, the cache of converted models, and shared passes."""

import os
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
import transformers
from hypothesis import given
from hypothesis import strategies as st

from gieok.agent import Decoding, ModelError
from gieok.agent.memory.encoder import Encoder
from gieok.agent.memory.models import DEFAULT_EMBEDDER
from gieok.agent.model.chat_model import ChatModel
from gieok.agent.model.engines.batcher import Batcher
from gieok.agent.model.engines.storage import Past, Rows
from gieok.agent.model.prompt import Context, Recalled
from gieok.summarizer import Summarizer
from gieok.summarizer.engine import cache
from gieok.summarizer.engine.graphs import torch_graphs
from gieok.summarizer.hub import fingerprint

PERSONA = ("i keep bees.", "i live on a boat.")
CONTEXT = Context(PERSONA, "where?", ("hello", "my bees swarmed"), (Recalled("i paint signs"),))
CANDIDATES = ["on the deck", "on the train", "blue"]


@pytest.fixture(scope="module")
def converted_chat(tiny_chat_folder):
    return ChatModel(tiny_chat_folder)


def test_the_converted_network_is_the_torch_one(tiny_chat, converted_chat):
    [expected], [scores] = (m.score([(CONTEXT, CANDIDATES)]) for m in (tiny_chat, converted_chat))
    assert scores.token_losses == pytest.approx(expected.token_losses, abs=1e-3)
    assert scores.ranks == pytest.approx(expected.ranks, abs=1e-3)
    assert converted_chat.replies([CONTEXT], Decoding()) == tiny_chat.replies([CONTEXT], Decoding())


@pytest.mark.parametrize("engine", ["tiny_chat", "converted_chat"])
def test_a_cached_prefix_changes_no_reply(engine, tiny_chat, converted_chat):
    model = tiny_chat if engine == "tiny_chat" else converted_chat
    for context in (
        CONTEXT,
        CONTEXT,
        replace(CONTEXT, history=(*CONTEXT.history, "where?", "blue"), memories=()),
        replace(CONTEXT, persona=PERSONA[:1]),
    ):
        assert ["".join(model.stream(context, Decoding(), "sam"))] == model.replies(
            [context], Decoding()
        )


def test_replies_that_share_passes_are_those_given_alone(converted_chat, monkeypatch):
    def reply(number):
        context = replace(CONTEXT, message="my boat " * (1 + 3 * number))
        return "".join(converted_chat.stream(context, Decoding(1 + number % 4)))

    alone, rows, run = list(map(reply, range(12))), [], converted_chat.decoder.run

    def counted(array, jobs):
        rows.append(len(jobs))
        return run(array, jobs)

    monkeypatch.setattr(converted_chat.decoder, "run", counted)
    with ThreadPoolExecutor(10) as pool:
        assert list(pool.map(reply, range(12))) == alone
    assert 1 < max(rows) <= 8


def test_a_failed_batch_fails_its_callers_and_no_later_one():
    batcher = Batcher(lambda jobs: [1 / job for job in jobs], most=2)
    with pytest.raises(ZeroDivisionError):
        batcher.run("gone for good", 0)
    assert batcher.run("next", 4) == 0.25


def test_the_shipped_models_lose_little_in_int8():
    [scores], [expected] = (
        ChatModel(full_precision=exact).score([(CONTEXT, CANDIDATES)]) for exact in (False, True)
    )
    assert np.mean(scores.token_losses) == pytest.approx(np.mean(expected.token_losses), rel=0.05)

    embed, texts = Encoder(DEFAULT_EMBEDDER, "embedder"), ["hi", "I moved to Leeds.", "고양이 둘"]
    vectors = embed(texts)
    embed._graph = torch_graphs("gieok.agent.memory.graphs:embedder", DEFAULT_EMBEDDER)["encode"]
    assert np.einsum("ij,ij->i", vectors, embed(texts)).min() > 0.998

    chat = "Jo: Can you feed my cat this weekend?\nSam: Of course. Leave the key under the mat."
    for exact in (False, True):
        assert Summarizer(full_precision=exact).summarize(chat).startswith("Jo asks Sam to feed")


def test_other_weights_have_another_fingerprint(save_tiny):
    def saved(spread):
        sizes = {"n_embd": 8, "n_layer": 1, "n_head": 1}
        return save_tiny(transformers.GPT2LMHeadModel, initializer_range=spread, **sizes)

    first, same, other = saved(0.1), saved(0.1), saved(0.2)
    assert fingerprint(first) == fingerprint(same)
    shutil.copy(f"{other}/model.safetensors", same)
    assert fingerprint(first) != fingerprint(same)


@pytest.fixture
def writer(tmp_path, monkeypatch):
    """Logs each start, and finishes once the file `go` exists."""
    (tmp_path / "slow_writer.py").write_text(
        "import os, time\n"
        "def write(folder, name):\n"
        "    (folder / 'half').touch()\n"
        "    print(os.getpid(), file=open(f'{name}/starts', 'a'), flush=True)\n"
        "    while not os.path.exists(f'{name}/go'): time.sleep(0.02)\n"
        "    (folder / 'whole').write_text(open(f'{name}/go').read()[0])\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PYTHONPATH", f"{tmp_path}{os.pathsep}{os.environ.get('PYTHONPATH', '')}")
    monkeypatch.setenv("GIEOK_HOME", str(tmp_path / "home"))
    (tmp_path / "starts").touch()
    return str(tmp_path), "slow_writer:write"


def wait_for_starts(folder, count):
    deadline = time.monotonic() + 60
    while len((folder / "starts").read_text().split()) < count:
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_a_killed_conversion_and_two_at_once_leave_one_good_folder(writer, tmp_path):
    code = f"from gieok.summarizer.engine.cache import converted; converted{writer}"
    with subprocess.Popen([sys.executable, "-c", code], start_new_session=True) as killed:
        wait_for_starts(tmp_path, 1)
        os.killpg(killed.pid, signal.SIGKILL)
    with ThreadPoolExecutor(2) as pool:
        both = [pool.submit(cache.converted, *writer) for _ in range(2)]
        wait_for_starts(tmp_path, 2)
        (tmp_path / "ready").write_text("yes")
        (tmp_path / "ready").rename(tmp_path / "go")
    [folder] = {future.result() for future in both}
    assert sorted(path.name for path in folder.iterdir()) == ["half", "whole"]
    assert [path for path in folder.parent.iterdir() if path.is_dir()] == [folder]
    assert len((tmp_path / "starts").read_text().split()) == 2


def test_a_failed_conversion_names_its_cause_and_leaves_nothing(writer, tmp_path):
    (tmp_path / "go").touch()
    with pytest.raises(ModelError, match=r"cannot convert the model .*index out of range"):
        cache.converted(*writer)
    assert not any(path.is_dir() for path in (tmp_path / "home" / "models").iterdir())


@given(st.lists(st.dictionaries(st.integers(0, 5), st.integers(1, 70), max_size=4), max_size=10))
def test_pasts_keep_their_nodes_whichever_share_a_pass(passes):
    rows, pasts = Rows(4), [Past(np.zeros((2, 1, 1, 0, 1), np.float32)) for _ in range(6)]
    expected = [[] for _ in pasts]
    for number, counts in enumerate(passes):
        if len(counts) > 1:
            array, seated = rows.seat([pasts[owner] for owner in counts], 4)
            for row, past in enumerate(seated):
                assert array[1, row, 0, : past.size, 0].tolist() == expected[pasts.index(past)]
        for owner, count in counts.items():
            pasts[owner].append(np.full((2, 1, count, 1), 10 * number + owner, np.float32))
            expected[owner] += [10 * number + owner] * count
    assert [past.array[0, 0, 0, : past.size, 0].tolist() for past in pasts] == expected
