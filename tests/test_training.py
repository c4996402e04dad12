import json
import math
import os
import random
import socket
import subprocess
import sys

import pytest
import torch
from conftest import FIXTURES
from safetensors.torch import load_file

from gieok.agent import Decoding
from gieok.agent.commands import main
from gieok.agent.model.chat_model import ChatModel
from gieok.training import train_chat
from gieok.training.corpora.chat import read_dialogues
from gieok.training.corpora.dialogue import dialogue_of
from gieok.training.objectives.transfertransfo import TransferTransfo
from gieok.training.packing import pack, with_distractors

CONVAI2 = FIXTURES / "convai2.txt"


def train(corpus, base, output, *options):
    paths = [str(corpus), "--base", base, "--output", str(output)]
    return main(["train", "chat", *paths, "--learning-rate", "0.01", "--lessons", "0", *options])


def test_chat_training_learns_both_tasks(tiny_decoder, tmp_path, capsys):
    def measure(model):
        options = ["--json", "--model", str(model), "--full-precision"]
        assert main(["eval", "chat", str(CONVAI2), *options]) == 0
        return json.loads(capsys.readouterr().out)

    assert train(CONVAI2, tiny_decoder, tmp_path, "--steps", "120") == 0
    before, after = measure(tiny_decoder), measure(tmp_path)
    assert after["ppl"] < before["ppl"] / 20
    assert after["hits_at_1"] == 100
    assert after["f1"] > before["f1"] + 50
    assert (after["examples"], after["base_model"]) == (5, tiny_decoder)
    assert ChatModel(tmp_path, full_precision=True).decoder.network.additions.states.abs().sum() > 0


def test_a_killed_run_resumes_to_the_same_weights(tiny_gpt2, tmp_path, monkeypatch, capsys):
    options = ("--steps", "8", "--save-every", "3")
    train(CONVAI2, tiny_gpt2, tmp_path / "whole", *options)
    calls, forward = [], TransferTransfo.forward

    def counted(self, batch):
        calls.append(batch)
        if len(calls) == 9:
            raise KeyboardInterrupt
        return forward(self, batch)

    monkeypatch.setattr(train_chat.TransferTransfo, "forward", counted)
    assert train(CONVAI2, tiny_gpt2, tmp_path / "killed", *options) == 130
    assert train(CONVAI2, tiny_gpt2, tmp_path / "killed", *options) == 0
    assert len(calls) == 9 + 2 * (8 - 3)
    for name in ("adapter_model.safetensors", "additions.safetensors"):
        whole, resumed = (load_file(tmp_path / run / name) for run in ("whole", "killed"))
        torch.testing.assert_close(resumed, whole)

    assert train(CONVAI2, tiny_gpt2, tmp_path / "whole", *options, "--seed", "1") == 1
    assert "holds a run with other" in capsys.readouterr().err


# A wrapper that outlives the group hangs only now and then, so the order itself is checked.
CHECKED_ENDING = """
import gc, runpy, torch
destroy, ended = torch.distributed.destroy_process_group, []
def checked(*args):
    wrapper = torch.nn.parallel.DistributedDataParallel
    ended.append(sum(type(thing) is wrapper for thing in gc.get_objects()))
    destroy(*args)
torch.distributed.destroy_process_group = checked
try:
    runpy.run_module("gieok.agent", run_name="__main__")
finally:
    assert ended == [0], ended
"""


def test_two_processes_train_as_one_does(tiny_llama, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = str(free.getsockname()[1])
    options = ["--steps", "4", "--learning-rate", "0.01", "--lessons", "0", "--base", tiny_llama]
    launch = ["-m", "torch.distributed.run", "--nproc-per-node", "2", "--master-port", port]
    (script := tmp_path / "checked.py").write_text(CHECKED_ENDING)
    command = [script, "train", "chat", CONVAI2, *options, "--accumulate", "1"]
    subprocess.run(
        [sys.executable, *launch, *command, "--output", tmp_path / "two"],
        env=os.environ | {"ACCELERATE_USE_CPU": "true"},
        check=True,
        timeout=180,
    )
    train(CONVAI2, tiny_llama, tmp_path / "one", *options, "--accumulate", "2")
    for name in ("adapter_model.safetensors", "additions.safetensors"):
        one, two = (load_file(tmp_path / run / name) for run in ("one", "two"))
        torch.testing.assert_close(two, one, atol=1e-3, rtol=0)


def test_full_training_gives_a_whole_model_and_logs(tiny_decoder, tmp_path):
    assert train(CONVAI2, tiny_decoder, tmp_path, "--full", "--steps", "60") == 0
    model = ChatModel(tmp_path)
    exchange = read_dialogues(CONVAI2)[0].exchanges[1]
    assert model.base == str(tmp_path)
    assert model.replies([exchange.context], Decoding()) == [exchange.reply]
    assert model.decoder.traits.has_head
    assert len((tmp_path / "log.jsonl").read_text().splitlines()) == 60
    boards = b"".join(path.read_bytes() for path in (tmp_path / "tensorboard").iterdir())
    assert boards.count(b"next_utterance") == 60


def test_training_goes_on_from_an_adapter_and_parts_can_be_left_out(tiny_llama, tmp_path):
    first, second = tmp_path / "first", tmp_path / "second"
    train(CONVAI2, tiny_llama, first, "--steps", "60")
    without = ("--no-state-embeddings", "--next-utterance-loss", "0")
    train(CONVAI2, str(first), second, "--steps", "2", *without)
    before, after = (load_file(run / "additions.safetensors") for run in (first, second))
    torch.testing.assert_close(after, before)
    logs = [(run / "log.jsonl").read_text().splitlines() for run in (first, second)]
    assert json.loads(logs[1][0])["language"] < json.loads(logs[0][0])["language"] - 1
    assert ChatModel(second, full_precision=True).base == tiny_llama


def test_short_dialogues_of_one_persona_share_a_pack(tiny_chat):
    pairs = [dialogue_of([persona], ["hi", "hello"]) for persona in ("a", "a", "b")]
    assert [len(part.choices) for part in pack(pairs, tiny_chat.prompts)] == [2, 1]


def test_the_packed_loss_is_the_loss_of_each_turn_alone(tiny_chat):
    first, second = read_dialogues(CONVAI2)
    dialogues = [*with_distractors([first], 1, random.Random(0)), second]
    packs = list(pack(dialogues, tiny_chat.prompts))
    assert len({len(part.layout.nodes) for part in packs}) == 2  # so that one is padded
    losses = TransferTransfo(tiny_chat.decoder.network, next_utterance_weight=1)(packs)
    exchanges = [exchange for dialogue in dialogues for exchange in dialogue.exchanges]
    alone = [next(tiny_chat.score([(e.context, (e.reply, *e.distractors))])) for e in exchanges]
    tokens = [loss for scores in alone for loss in scores.token_losses]
    picks = [math.log(sum(map(math.exp, scores.ranks))) - scores.ranks[0] for scores in alone]
    assert losses["language"].item() == pytest.approx(sum(tokens) / len(tokens), abs=1e-4)
    assert losses["next_utterance"].item() == pytest.approx(sum(picks) / 5, abs=1e-4)
