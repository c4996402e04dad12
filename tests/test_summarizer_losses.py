import math

import numpy as np
import pytest
import torch
from transformers import AutoModelForSeq2SeqLM

from gieok.summarizer.methods.bart.codec import Codec
from gieok.training.objectives.denoising import Denoising, infill_spans, mask_tokens
from gieok.training.objectives.fine_tuning import R3F, Likelihood, RDrop, symmetric_kl
from gieok.training.objectives.self_critical import SelfCritical, policy_loss
from gieok.training.objectives.seq2seq import Forced, force
from gieok.training.objectives.simcls import ranking_loss

PAIRS = [([0, 9, 8, 7, 2], [0, 5, 2]), ([0, 6, 2], [0, 4, 4, 4, 2])]
MASK = -1


@pytest.fixture
def network(tiny_bart):
    return AutoModelForSeq2SeqLM.from_pretrained(tiny_bart)


def library_loss(network, pairs):
    """transformers' own loss, one unpadded pair at a time, as a mean over tokens."""
    alone = [network(torch.tensor([s]), labels=torch.tensor([t])).loss * len(t) for s, t in pairs]
    return pytest.approx(sum(alone).item() / sum(len(t) for _, t in pairs), abs=1e-4)


def test_symmetric_kl_on_a_worked_case():
    # (0.5 - 0.9) ln(0.5 / 0.9) + (0.5 - 0.1) ln(0.5 / 0.1) = 0.4 ln 9
    p, q = torch.tensor([[0.5, 0.5]]).log(), torch.tensor([[0.9, 0.1]]).log()
    assert symmetric_kl(p, q).item() == pytest.approx(0.4 * math.log(9))


@pytest.mark.parametrize("objective", [Likelihood, R3F, RDrop])
def test_fine_tuning_leaves_padding_out(network, objective):
    losses = objective(network)(PAIRS)
    assert losses.pop("likelihood").item() == library_loss(network, PAIRS)
    assert sum(losses.values()) < 1e-5


def test_r3f_feels_noise_and_r_drop_feels_dropout(network):
    noisy = R3F(network, noise=0.5)(PAIRS)
    assert noisy["likelihood"].item() == library_loss(network, PAIRS)
    assert noisy["r3f"] > 1e-3
    torch.manual_seed(0)
    loss = RDrop(network, weight=2).train()(PAIRS)["r_drop"]
    torch.manual_seed(0)
    p, q = (
        torch.distributions.Categorical(logits=h) for h in force(network, PAIRS * 2)[0].chunk(2)
    )
    kl = torch.distributions.kl_divergence
    assert loss.item() == pytest.approx(((kl(p, q) + kl(q, p)) / 2).mean().item(), rel=1e-3)
    assert loss > 1e-3


@pytest.mark.parametrize(("noise", "masks"), [(mask_tokens, 0.3), (infill_spans, 0.1)])
def test_noise_hides_three_tokens_in_ten(noise, masks):
    noisy = noise(list(range(50_000)), MASK, np.random.default_rng(0))
    kept = [token for token in noisy if token != MASK]
    assert kept == sorted(set(kept))
    assert len(kept) / 50_000 == pytest.approx(0.7, abs=0.01)
    assert noisy.count(MASK) / 50_000 == pytest.approx(masks, abs=0.01)


def test_denoising_shuffles_whole_turns_and_its_target_is_the_original(network, tiny_bart):
    codec = Codec(tiny_bart, network.config)
    [line], turns = codec.tokenizer.encode("\n", add_special_tokens=False).ids, [[5, 6], [7]]
    denoising = Denoising(network, codec, noise=lambda turn, *_: turn)
    orders = {tuple(denoising.corrupt(turns, np.random.default_rng(seed))) for seed in range(20)}
    assert orders == {(0, 5, 6, line, 7, 2), (0, 7, line, 5, 6, 2)}
    blank = Denoising(network, codec, noise=lambda _, mask, __: [mask])
    mask = codec.tokenizer.token_to_id("<mask>")
    pair = [0, mask, line, mask, 2], [0, 5, 6, line, 7, 2]
    assert blank([turns])["denoising"].item() == library_loss(network, [pair])


def test_the_policy_loss_on_a_worked_case():
    # Sample 0 has p = 0.5 x 0.25 and beats the greedy one by 0.4. Sample 1 has p = 0.75 and
    # loses by 0.2: (-0.4 ln 0.125 + 0.2 ln 0.75) / 2 = 0.3871
    logits = torch.tensor([[0.5, 0.5], [0.75, 0.25], [0.75, 0.25]]).log()
    samples = Forced(logits, torch.tensor([0, 1, 0]), rows=torch.tensor([0, 0, 1]), encoded=None)
    loss = policy_loss(samples, torch.tensor([0.2, 0.5]), torch.tensor([0.6, 0.3]))
    assert loss.item() == pytest.approx(0.3871, abs=1e-4)


def test_the_baseline_is_the_greedy_summary_and_the_sample_is_not(network, tiny_bart):
    objective = SelfCritical(network, Codec(tiny_bart, network.config), weight=1)
    source = PAIRS[0][0]
    greedy, sampled = objective._write([source], 8)
    plain = network.generate(torch.tensor([source]), max_length=8, forced_eos_token_id=None)
    assert greedy == plain[0, 1:].tolist() != sampled


def test_the_ranking_loss_on_a_worked_case():
    # Above the reference: 0.1. Pairs (0, 1): 0.2 + 0.1; (0, 2): -0.05 + 0.2; (1, 2): none.
    scores = torch.tensor([[0.6, 0.5, 0.7, 0.45], [0.9, 0.8, 0.6, 0.4]])
    assert ranking_loss(scores, margin=0.1).item() == pytest.approx(0.55 / 2)
