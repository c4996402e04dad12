import json

import pytest
import torch
from conftest import fall
from safetensors.torch import load_file

from gieok.agent.commands import main
from gieok.summarizer.methods.bertsum.extractor import Extractor, choose
from gieok.summarizer.methods.bertsum.inputs import Inputs
from gieok.training.objectives.bertsum import Abstraction
from gieok.training.objectives.selection import oracle

START, END = 0, 2


def train(method, corpus, base, output, *options):
    command = ["train", method, corpus, "--base", base, "--output", output, "--save-every", 500]
    return main(list(map(str, [*command, *options])))


def test_each_sentence_has_its_own_start_and_the_other_segment(tiny_bert):
    inputs = Inputs(tiny_bert)
    a, b, mark = (inputs.tokenizer.token_to_id(letter) for letter in "ab?")
    [window] = inputs.windows(["a", "b", "a"], context="?")
    assert window.ids == [id_ for word in (mark, a, b, a) for id_ in (START, word, END)]
    assert window.segments == [1] * 3 + [0] * 3 + [1] * 3 + [0] * 3
    assert window.starts == [3, 6, 9]


def test_no_sentence_is_lost_to_the_window(tiny_bert):
    windows = list(Inputs(tiny_bert).windows(["z" * 999, "a"] * 20))
    assert sum(len(window.starts) for window in windows) == 40
    assert max(len(window.ids) for window in windows) <= 512


@pytest.mark.parametrize(
    ("summary", "labels"),
    [
        ("The boiler leaks, so call a plumber.", [1, 3]),  # the repeat would add nothing
        ("Boilers leak.", [1]),
        ("Nothing alike.", []),
        ("", []),
    ],
)
def test_the_oracle_stops_when_no_sentence_helps(summary, labels):
    said = ["Hi.", "The boiler leaks.", "The boiler leaks!", "Call a plumber."]
    assert oracle(said, summary) == labels


def test_the_oracle_matches_korean_morphemes():
    assert oracle(["안녕", "고양이가 왔어"], "고양이를 입양") == [1]


def test_trigram_blocking_skips_a_repeat_for_the_next_best():
    said = [
        "Yes.",
        "Well, the boiler leaks.",
        "The boiler leaks a lot.",
        "yes",
        "Call him.",
        "Bye.",
    ]
    assert choose(said, [0.6, 0.8, 0.9, 0.5, 0.4, 0.1], most=3) == [0, 2, 4]


@pytest.mark.parametrize("head", ["linear", "transformer", "lstm"])
def test_each_head_learns_the_oracles_sentences(tiny_bert, corpus, tmp_path, head):
    options = ("--head", head, "--steps", 60, "--learning-rate", 0.01)
    assert train("bertsum", corpus, tiny_bert, tmp_path, *options) == 0
    assert fall(tmp_path, "extraction") < 0.1
    converted, exact = Extractor(str(tmp_path)), Extractor(str(tmp_path), full_precision=True)
    hello, won = converted.chances(["Person1: hello", "Person2: we won the match !"])
    assert hello < 0.1 < 0.9 < won
    for count in (1, 9):  # other than the graph was traced with
        said = [f"line {number}" for number in range(count)]
        assert converted.chances(said) == pytest.approx(exact.chances(said), abs=0.02)


def test_the_encoder_and_the_decoder_keep_their_own_pace(tiny_bert, corpus, tmp_path):
    paces = ("--warm-up", 4, "--encoder-warm-up", 10, "--encoder-learning-rate", 0.0001)
    options = ("--steps", 50, "--learning-rate", 0.01, "--layers", 1, *paces)
    forward, calls = Abstraction.forward, []

    def stopping(self, batch):
        if len(calls) == 2:
            raise KeyboardInterrupt
        calls.append(batch)
        return forward(self, batch)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Abstraction, "forward", stopping)
        stopped = train("bertsum-abs", corpus, tiny_bert, tmp_path, *options, "--save-every", 2)
    assert stopped == 130
    optimizers = torch.load(tmp_path / "checkpoint.pt")["optimizers"]
    rates = [optimizer["param_groups"][0]["lr"] for optimizer in optimizers]
    assert rates == pytest.approx([0.01 * 2 / 4, 0.0001 * 2 / 10])

    assert train("bertsum-abs", corpus, tiny_bert, tmp_path, *options) == 0
    assert train("bertsum-abs", corpus, tiny_bert, tmp_path / "whole", *options) == 0
    for name in ("adapter_model.safetensors", "additions.safetensors"):
        torch.testing.assert_close(load_file(tmp_path / name), load_file(tmp_path / "whole" / name))

    assert train("bertsum-abs", corpus, tmp_path, tmp_path / "more", "--steps", 1) == 0
    last, first = (
        json.loads((folder / "log.jsonl").read_text().splitlines()[-1])["likelihood"]
        for folder in (tmp_path, tmp_path / "more")
    )
    assert first == pytest.approx(last, abs=0.3)  # the decoder goes on too
