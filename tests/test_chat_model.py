from dataclasses import replace

import numpy as np
import pytest
import torch

from gieok.agent import Decoding, InputError, ModelError
from gieok.agent.model.beam_search import BeamSearch, run_together
from gieok.agent.model.chat_model import ChatModel
from gieok.agent.model.copy_filter import CopyFilter
from gieok.agent.model.prompt import CLS, Context, Recalled
from gieok.agent.model.tree import TokenTree, stack

PERSONA = ("i keep bees.", "i live on a boat.", "i hate onions and soup.")
FIRST = Context(PERSONA, "hello")
SECOND = Context(PERSONA, "where?", ("hello", "my bees swarmed"), (Recalled("i paint signs"),))
CANDIDATES = ["on the deck", "on the train", "blue"]


def test_persona_order_changes_nothing(tiny_chat):
    [usual] = tiny_chat.score([(SECOND, CANDIDATES)])
    [turned] = tiny_chat.score([(replace(SECOND, persona=PERSONA[::-1]), CANDIDATES)])
    [other] = tiny_chat.score([(replace(SECOND, persona=PERSONA[:2]), CANDIDATES)])
    assert turned.token_losses == pytest.approx(usual.token_losses, abs=1e-4)
    assert turned.ranks == pytest.approx(usual.ranks, abs=1e-4)
    assert other.token_losses != pytest.approx(usual.token_losses, abs=1e-3)


@torch.no_grad()
def test_packed_scores_equal_the_plain_decoder_on_each_sequence(tiny_chat):
    network, prompts = tiny_chat.decoder.network, tiny_chat.prompts
    contexts = [replace(context, persona=PERSONA[:1]) for context in (FIRST, SECOND)]
    packed = tiny_chat.score([(context, CANDIDATES) for context in contexts])
    for context, scores in zip(contexts, packed, strict=True):
        for index, text in enumerate(CANDIDATES):
            prefix = prompts.persona(context.persona)[0] + prompts.body(context)
            tokens = [*prefix, *prompts.reply(text), CLS._replace(id=prompts.end_id)]
            ids, states = torch.tensor(tokens, device=network.decoder.device).T
            inputs = network.decoder.get_input_embeddings()(ids) + network.additions.states[states]
            inputs[-1] += network.additions.cls
            output = network.decoder(inputs_embeds=inputs[None], output_hidden_states=True)
            rank = output.hidden_states[-1][0, -1] @ network.additions.head
            assert scores.ranks[index] == pytest.approx(rank.item(), abs=1e-4)
            if index == 0:
                losses = torch.nn.functional.cross_entropy(
                    output.logits[0, len(prefix) - 1 : -1], ids[len(prefix) :], reduction="none"
                )
                assert scores.token_losses == pytest.approx(losses.tolist(), abs=1e-4)


def test_streamed_and_batched_replies_agree(tiny_chat):
    streamed = ["".join(tiny_chat.stream(context, Decoding())) for context in (FIRST, SECOND)]
    assert streamed == tiny_chat.replies([FIRST, SECOND], Decoding())
    assert all(text and text.splitlines() == [text] for text in streamed)


class ScriptedReader:
    """Next-token probabilities and next-utterance scores, looked up by the last word."""

    def __init__(self, prompts, follows, head):
        self.tree = TokenTree(prompts.persona(()))
        self.prompts, self.follows, self.head = prompts, follows, head

    def last_word(self, node):
        return self.prompts.tokenizer.decode([self.tree.tokens[node].id]).strip()

    def log_probabilities(self, nodes):
        rows = torch.full((len(nodes), self.prompts.tokenizer.get_vocab_size()), 1e-9)
        for row, node in zip(rows, nodes, strict=True):
            for word, probability in self.follows.get(self.last_word(node), {"": 1}).items():
                [token] = self.prompts.text_ids(word) or [self.prompts.end_id]
                row[token] = probability
        return rows.log().numpy()

    def next_utterance_scores(self, nodes):
        parents = [row.nonzero()[0][-2] for row in stack([self.tree.layout()])[1][0, nodes]]
        return [self.head.get(self.last_word(parent), 0.0) for parent in parents]


@pytest.mark.parametrize(
    ("beams", "weight", "expected"), [(1, 0, "my boat"), (4, 0, "my bees"), (4, 1, "my soup")]
)
def test_beams_find_the_likelier_reply_and_the_head_reranks(tiny_chat, beams, weight, expected):
    follows = {
        ":": {"my": 1},
        "my": {"boat": 0.5, "bees": 0.3, "soup": 0.2},
        "boat": {"": 0.3, "again": 0.01},
    }
    reader = ScriptedReader(tiny_chat.prompts, follows, {"soup": 1.0})
    search = BeamSearch(reader, tiny_chat.prompts, FIRST, Decoding(beams, 4, weight))
    steps = run_together([search], reader, np.array([0]))
    assert [search.agreed() for _ in steps][:2] == ["my", "my" if beams > 1 else "my boat"]
    assert search.outcome().candidates[0].text == expected


@pytest.mark.parametrize(("memories", "expected"), [((), "boat again"), ((Recalled("x"),), "bees")])
def test_an_answer_from_memory_gains_nothing_by_its_length(tiny_chat, memories, expected):
    follows = {":": {"bees": 0.55, "boat": 0.45}, "boat": {"again": 1}}
    reader = ScriptedReader(tiny_chat.prompts, follows, {})
    context = Context((), "what do I keep?", memories=memories)
    search = BeamSearch(reader, tiny_chat.prompts, context, Decoding())
    list(run_together([search], reader, np.array([0])))
    assert search.outcome().candidates[0].text == expected


def passes(prompts, context, text):
    copy_filter = CopyFilter(context, prompts, 4)
    ids = (*prompts.text_ids(text), prompts.end_id)
    return all(copy_filter.allows(ids[:index], token) for index, token in enumerate(ids))


@pytest.mark.parametrize(
    ("message", "reply", "allowed"),
    [
        ("nice", "hello , how was your day ?", False),
        ("nice", "blue", False),
        ("nice", "my bees swarmed again my bees swarmed again", False),
        ("nice", "i live on a boat", False),
        ("nice", "i just finished a sign", False),
        ("nice", "live on a boat", True),
        ("where do you live?", "i live on a boat", True),
        ("which colour?", "blue", True),
        ("which colour?", "blue . how was your day ?", False),
    ],
)
def test_the_filter_stops_copies_but_not_facts(tiny_chat, message, reply, allowed):
    history = ("i just finished a sign", "how was your day ?", "nice", "blue")
    context = Context(("i live on a boat",), message, history)
    assert passes(tiny_chat.prompts, context, reply) == allowed


def test_a_plain_decoder_chats_and_ranks_by_likelihood(tiny_decoder):
    model = ChatModel(tiny_decoder)
    [scores] = model.score([(FIRST, CANDIDATES)])
    assert scores.ranks[0] == pytest.approx(-sum(scores.token_losses) / len(scores.token_losses))
    assert model.replies([FIRST], Decoding())[0]


def test_a_folder_without_a_model_is_refused(tmp_path):
    with pytest.raises(ModelError, match=tmp_path.name):
        ChatModel(tmp_path)


@pytest.mark.parametrize("setting", [{"beams": 0}, {"next_utterance_weight": float("nan")}])
def test_bad_decoding_settings(setting):
    with pytest.raises(InputError):
        Decoding(**setting)


@pytest.mark.parametrize(("chance", "steps"), [(0.1, 2), (0.45, 5)])
def test_the_search_stops_once_no_live_beam_can_win(tiny_chat, chance, steps):
    follows = {":": {"bees": 1 - chance, "my": chance}, "my": {"boat": 1}, "boat": {"again": 1}}
    follows["again"] = {"soup": 1}
    reader = ScriptedReader(tiny_chat.prompts, follows, {})
    search = BeamSearch(reader, tiny_chat.prompts, FIRST, Decoding())
    assert len(list(run_together([search], reader, np.array([0])))) == steps
    assert search.outcome().candidates[0].text == ("bees" if steps == 2 else "my boat again soup")
