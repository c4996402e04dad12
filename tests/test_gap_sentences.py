from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from transformers import AutoConfig

from gieok.summarizer.methods.bart.codec import Codec
from gieok.training.objectives.gap_sentences import Gaps, GapSentences

RNG = np.random.default_rng(0)
# Against the rest, 0 and 1 each match the other whole. Taken together, they match nothing.
TWINS = ["a b c", "a b c", "d e x", "d", "e", "y", "z"]
# F1 is 2 * matches / all words. As they occur, 0 has 3 matches and 1 has 2. Once each, 1 and 2.
REPEATS = ["a a a", "b c", "a a a x y", "b c v w"]


@pytest.fixture
def objective(tiny_bart):
    config = AutoConfig.from_pretrained(tiny_bart)
    return GapSentences(SimpleNamespace(config=config), Codec(tiny_bart, config), Gaps("lead"))


@pytest.mark.parametrize(
    ("gaps", "sentences", "chosen"),
    [
        (Gaps(), TWINS, [0, 1]),
        (Gaps("sequential"), TWINS, [0, 2]),
        (Gaps("lead"), TWINS[::-1], [0, 1]),
        (Gaps(), REPEATS, [0]),
        (Gaps(count_once=True), REPEATS, [1]),
    ],
)
def test_selection_on_worked_cases(gaps, sentences, chosen):
    assert gaps.choose(sentences, RNG) == chosen


@given(
    st.lists(st.text("ab 가", max_size=9), min_size=1, max_size=20),
    st.sampled_from(["independent", "sequential", "lead", "random"]),
    st.booleans(),
)
def test_three_sentences_in_ten_are_taken(sentences, selection, once):
    chosen = Gaps(selection, once).choose(sentences, RNG)
    assert chosen == sorted(set(chosen) & set(range(len(sentences))))
    assert len(chosen) == max(round(0.3 * len(sentences)), 1)


def test_a_gap_is_one_mask_after_its_speaker_and_the_target_is_its_text(objective):
    lines = ["Person1: One. Two. Three.", "Person2: Four. Five. Six."]
    source, target = objective.take_out(lines, RNG)
    shown = [objective._codec.tokenizer.decode(ids, False) for ids in (source, target)]
    assert shown == [
        "<s> Person1:<mask><mask> Three.\n Person2: Four. Five. Six.</s>",
        "<s> One. Two.</s>",
    ]


def test_tokens_are_masked_swapped_and_kept_in_their_shares(objective):
    objective._mask, gaps = -1, [objective._gap] * 1000
    ids, places = objective.mask_tokens([500] * 40_000 + gaps, RNG)
    picked = np.array(ids)[places]
    assert len(places) / 40_000 == pytest.approx(0.15, abs=0.01)
    assert [(picked == id_).mean() for id_ in (-1, 500)] == pytest.approx([0.8, 0.1], abs=0.02)
    assert np.delete(ids, places).tolist() == [500] * (40_000 - len(places)) + gaps
