"""Train a TransferTransfo adapter on dialogue corpora and memory lessons."""

import random
from collections.abc import Sequence
from pathlib import Path

import torch
from tqdm import tqdm
from transformers import AutoModelForCausalLM

from gieok.agent.model.network import ChatNetwork
from gieok.summarizer.errors import InputError
from gieok.summarizer.pretrained import load_network
from gieok.training.adapters import attach_adapter, save_adapter
from gieok.training.corpora.chat import read_dialogues
from gieok.training.corpora.dialogue import Dialogue
from gieok.training.corpora.split import split
from gieok.training.lessons import write_lessons
from gieok.training.loop import Schedule, train
from gieok.training.objectives.transfertransfo import TransferTransfo
from gieok.training.packing import Pack, pack, with_distractors

_VALIDATION_PER_FILE = 8


def train_chat(
    files: Sequence[tuple[Path, int | None]],
    output: Path,
    base: str,
    rank: int,
    schedule: Schedule,
    lessons: int,
    distractors: int,
) -> None:
    """Each file comes with the number of its dialogues to draw, or None for all of them."""
    rng = random.Random(schedule.seed)
    training: list[Dialogue] = []
    held_out: list[Dialogue] = []
    for path, limit in files:
        dialogues = with_distractors(read_dialogues(path), distractors, rng)
        rng.shuffle(dialogues)
        kept, set_aside = split(dialogues)
        training += kept[:limit]
        held_out += set_aside[:_VALIDATION_PER_FILE]
    training += with_distractors(write_lessons(lessons, rng), distractors, rng)
    if not training:
        raise InputError("there is no dialogue to train on: give more files, or --lessons")

    network = ChatNetwork(load_network(AutoModelForCausalLM, base), base)
    torch.manual_seed(schedule.seed)
    adapted = attach_adapter(network.decoder, base, rank)

    def packs(dialogues: list[Dialogue]) -> list[Pack]:
        progress = tqdm(dialogues, "packing", leave=False)
        return [part for dialogue in progress for part in pack(dialogue, network.prompts)]

    def export(folder: Path) -> None:
        save_adapter(adapted, folder)
        network.additions.save(folder)

    train(TransferTransfo(network), packs(training), packs(held_out), schedule, output, export)
