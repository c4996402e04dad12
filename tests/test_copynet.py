import itertools
import json
import random

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from gieok.agent.commands import main
from gieok.summarizer import Summarizer, Turn
from gieok.summarizer.methods.copynet.network import CopyNet, Design
from gieok.summarizer.methods.copynet.vocabulary import END, PAD, START, UNKNOWN, Vocabulary
from gieok.summarizer.methods.copynet.writer import beam_search
from gieok.summarizer.segments import joined, segments
from gieok.summarizer.text import one_line
from gieok.training.objectives.copying import Copying

SIZE = 8


def network(**changes):
    torch.manual_seed(0)
    design = {"width": 16, "input_feeding": True, "copy": True} | changes
    return CopyNet(SIZE, Design(**design)).eval()


@given(st.text("ab 1.,'고양이를했어"))
def test_segments_join_into_the_text(text):
    assert joined(segments(text)) == one_line(text)


def test_korean_is_cut_into_morphemes_and_a_source_lends_its_words():
    vocabulary = Vocabulary(["를", "가"])
    ids, lent = vocabulary.source(["고양이를 고양이가"])
    assert (ids[:4], lent) == ([7, 5, 7, 6], ["\u2581고양이"])
    assert vocabulary.target("고양이가 개", lent) == [7, 6, UNKNOWN, END]
    assert vocabulary.text([7, 6, END], lent) == "고양이가"


def test_generating_and_copying_share_one_normaliser():
    model = network()
    source, _ = model.encode(torch.tensor([[5, 5, SIZE, PAD]]))
    # With nothing to go on, each of the 8 words and the 3 positions is as likely as any other.
    model.to_word.bias.data.zero_()
    [chances] = model.probabilities(torch.zeros(1, 1, 16), source, torch.tensor([[True]]))
    assert (chances * 11).tolist() == pytest.approx([1, 1, 1, 1, 1, 3, 1, 1, 1])


def test_the_encoder_reads_both_ways():
    states = network().encode(torch.tensor([[5, 6, 7], [6, 6, 7], [5, 6, 6]]))[0].states[:, 1]
    changed = (states[1:] - states[0]).abs().view(2, 2, -1).amax(2) > 1e-6
    assert changed.tolist() == [[True, False], [False, True]]


@pytest.mark.parametrize("input_feeding", [True, False])
def test_the_last_layer_reaches_the_next_step_only_by_input_feeding(input_feeding):
    model = network(input_feeding=input_feeding)
    source, state = model.encode(torch.tensor([[5, 6, 7]]))
    word = model.embed(torch.tensor([START]))
    one, other = (model.step(word, state._replace(last=state.last + n), source) for n in (0, 1))
    assert torch.equal(one.recurrent, other.recurrent) != input_feeding


def test_padding_changes_nothing():
    loss, pairs = Copying(network()), [([5, SIZE, 6, 7], [SIZE, END]), ([6], [7, 6, 5, END])]
    alone = sum(loss([pair])["likelihood"] * len(pair[1]) for pair in pairs) / 6
    assert loss(pairs)["likelihood"].item() == pytest.approx(alone.item(), abs=1e-5)


def test_a_wide_search_ranks_as_the_loss_does():
    model, source, words = network(), [5, SIZE], [5, 6, 7, SIZE]
    every = [[END], *map(list, itertools.product(words, [*words, END]))]
    every.sort(key=lambda beam: Copying(model)([(source, beam)])["likelihood"].item())
    assert beam_search(model, source, num_beams=21, max_length=2) == every


def test_no_pair_of_words_comes_twice():
    model = network()
    model.word_bias.data[[END, 5]] = torch.tensor([-99.0, 9.0])
    [beam] = beam_search(model, [6], num_beams=1, no_repeat_ngram_size=2, max_length=6)
    assert beam[:2] == [5, 5]
    assert len(set(itertools.pairwise(beam))) == 5


@pytest.mark.parametrize(("flags", "copies"), [((), True), (("--no-copy",), False)])
def test_only_copying_writes_a_word_that_training_never_saw(tmp_path, flags, copies):
    pets = ["".join(random.Random(n).choices("bcdfg", k=7)) for n in range(64)]
    rows = [{"dialogue": f"A: i have a {pet} now", "summary": f"A has a {pet}"} for pet in pets]
    (tmp_path / "pets.json").write_text(json.dumps(rows))
    options = ["--vocabulary", "8", "--width", "32", "--steps", "80", "--learning-rate", "0.02"]
    paths = [str(tmp_path / "pets.json"), "--output", str(tmp_path)]
    assert main(["train", "copynet", *paths, *options, *flags]) == 0
    summary = Summarizer(tmp_path).summarize([Turn("Jo", "i have a quokka now")])
    assert (summary == "Jo has a quokka") == copies
