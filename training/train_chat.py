"""Train a TransferTransfo model on dialogue corpora and memory lessons."""

import json
import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path

from tqdm import tqdm
from transformers import AutoModelForCausalLM

from gieok.agent.model.language import LANGUAGES_FILE, language_of
from gieok.agent.model.network import ChatNetwork
from gieok.summarizer.errors import InputError
from gieok.summarizer.hub import optional_json
from gieok.training.adapters import load_trainable
from gieok.training.batching import batches
from gieok.training.corpora.chat import read_dialogues
from gieok.training.corpora.dialogue import Dialogue
from gieok.training.corpora.split import split
from gieok.training.lessons import write_lessons
from gieok.training.loop import Schedule, train
from gieok.training.objectives.transfertransfo import TransferTransfo
from gieok.training.packing import Pack, pack, with_distractors

_VALIDATION_PER_FILE = 16
_SHARE_OF_A_LANGUAGE = 0.005  # of the dialogues; below it, a stray phrase


@dataclass(frozen=True)
class Method:
    lessons: int
    distractors: int
    next_utterance_loss: float  # its weight
    state_embeddings: bool


def train_chat(
    files: Sequence[tuple[Path, int | None]],
    output: Path,
    base: str,
    rank: int | None,
    schedule: Schedule,
    method: Method,
) -> None:
    """Each file comes with the number of its dialogues to draw, or None for each one once."""
    rng = random.Random(schedule.seed)
    distractors = method.distractors if method.next_utterance_loss else 0
    training: list[Dialogue] = []
    held_out: list[Dialogue] = []
    for path, limit in files:
        dialogues = read_dialogues(path)
        rng.shuffle(dialogues)
        kept, set_aside = split(dialogues)
        drawn = list(islice(cycle(kept), len(kept) if limit is None else limit))
        training += with_distractors(drawn, distractors, rng, among=kept)
        held_out += with_distractors(set_aside[:_VALIDATION_PER_FILE], distractors, rng, among=kept)
    training += with_distractors(write_lessons(method.lessons, rng), distractors, rng)
    if not training:
        raise InputError("there is no dialogue to train on: give more files, or --lessons")

    decoder, tokenizer_name, save = load_trainable(AutoModelForCausalLM, base, rank, schedule.seed)
    network = ChatNetwork(decoder, tokenizer_name)
    network.additions.load(base).states.requires_grad_(method.state_embeddings)

    def packs(dialogues: list[Dialogue]) -> list[list[Pack]]:
        packed = pack(tqdm(dialogues, "packing", leave=False), network.prompts)
        return batches(packed, schedule.batch_size, lambda part: len(part.layout.nodes), rng)

    languages = sorted(
        {*_languages(training), *optional_json(base, LANGUAGES_FILE).get("languages", ())}
    )

    def export(folder: Path) -> None:
        save(folder)
        network.additions.save(folder)
        (folder / LANGUAGES_FILE).write_text(json.dumps({"languages": languages}), "utf-8")

    objective = TransferTransfo(network, method.next_utterance_loss)
    train(objective, packs(training), packs(held_out), schedule, output, export)


def _languages(dialogues: Sequence[Dialogue]) -> list[str]:
    counts = Counter(language_of(" ".join(e.reply for e in d.exchanges)) for d in dialogues)
    return [name for name, count in counts.items() if count > _SHARE_OF_A_LANGUAGE * len(dialogues)]
