"""Time training and Hits@1 scoring on trees, against one copy of the context for each candidate.

Usage: python benchmarks/packing.py CONVAI2_FILE [--base MODEL] [--dialogues N]
"""

import argparse
import random
import time
from pathlib import Path

import torch
from torch.nn.utils.rnn import pad_sequence

from gieok.agent.model.chat_model import ChatModel
from gieok.agent.model.prompt import CLS
from gieok.summarizer.pretrained import fast_dtype, has_fast_bfloat16
from gieok.training.adapters import attach_adapter
from gieok.training.corpora.chat import read_dialogues
from gieok.training.objectives.transfertransfo import TransferTransfo
from gieok.training.packing import pack, with_distractors


def copied(network, exchange):
    """Both losses from a padded batch, one row for each candidate. Logits only for the reply."""
    prompts, device = network.prompts, network.decoder.device
    start, *_ = (branches := prompts.persona(exchange.context.persona))[0]
    persona = [token for branch in branches for token in branch[1:]]
    context = [start, *persona, *prompts.body(exchange.context)]
    cls = CLS._replace(id=prompts.end_id)
    texts = (exchange.reply, *exchange.distractors)
    rows = [torch.tensor([*context, *prompts.reply(text), cls], device=device) for text in texts]
    ids, states = pad_sequence(rows, batch_first=True).unbind(-1)
    inputs = network.decoder.get_input_embeddings()(ids) + network.additions.states[states]
    hidden = network.decoder.base_model(inputs_embeds=inputs, use_cache=False).last_hidden_state
    ends = [len(row) - 1 for row in rows]
    scores = network.next_utterance_scores(hidden[range(len(rows)), ends])
    predicted = network.log_probabilities(hidden[0, len(context) - 1 : ends[0]])
    language = torch.nn.functional.nll_loss(predicted, ids[0, len(context) : ends[0] + 1])
    return language - scores.log_softmax(0)[0]


def compare(task, dialogues, with_trees, with_copies):
    """The two take turns, so that a change in the machine's load falls on both."""
    seconds = {with_trees: 0.0, with_copies: 0.0}
    for number, dialogue in enumerate(dialogues):
        for run in seconds:
            started = time.perf_counter()
            run(dialogue)
            seconds[run] += (time.perf_counter() - started) * bool(number)  # the first warms up
    turns = sum(len(dialogue.exchanges) for dialogue in dialogues[1:])
    trees, copies = (turns / total for total in seconds.values())
    print(f"{task}: {trees:.2f} turns/s on trees, {copies:.2f} on copies, {trees / copies:.1f}x")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--base", default="HuggingFaceTB/SmolLM2-360M-Instruct")
    parser.add_argument("--dialogues", type=int, default=4)
    options = parser.parse_args()
    dialogues = read_dialogues(options.file, to_evaluate=True)[: options.dialogues + 1]
    model = ChatModel(options.base, full_precision=True)
    network = model.decoder.network.to(fast_dtype())
    network.additions.head.data.normal_()  # a model with no head is ranked by likelihood

    def score_trees(dialogue):
        list(model.score([(e.context, (e.reply, *e.distractors)) for e in dialogue.exchanges]))

    def score_copies(dialogue):
        with torch.inference_mode():
            for exchange in dialogue.exchanges:
                copied(network, exchange).item()

    compare("scoring", dialogues, score_trees, score_copies)

    attach_adapter(network.decoder, options.base, rank=16)
    precision = torch.autocast(network.decoder.device.type, torch.bfloat16, has_fast_bfloat16())

    def train_trees(dialogue):
        for part in pack([dialogue], network.prompts):
            with precision:
                loss = sum(TransferTransfo(network, 1.0)([part]).values())
            loss.backward()

    def train_copies(dialogue):
        for exchange in dialogue.exchanges:
            with precision:
                loss = copied(network, exchange)
            loss.backward()

    compare("training", with_distractors(dialogues, 2, random.Random(0)), train_trees, train_copies)


if __name__ == "__main__":
    main()
