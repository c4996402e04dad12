"""Fine-tune BART to write the facts that a turn reveals."""

import random
from collections.abc import Sequence
from pathlib import Path

from transformers import AutoModelForSeq2SeqLM

from gieok.summarizer.errors import InputError
from gieok.summarizer.pretrained import load_tokenizer
from gieok.training.adapters import load_trainable
from gieok.training.batching import batches
from gieok.training.corpora.msc_facts import FactExample, read_facts
from gieok.training.corpora.split import split
from gieok.training.loop import Schedule, train
from gieok.training.objectives.r3f import R3F, TokenPair

_VALIDATION_EXAMPLES = 128
# Dropping unsupported facts leaves mostly silent turns, and a model that learns to say nothing.
_SILENT_PER_FACT = 0.4


def train_summarizer(
    files: Sequence[Path], output: Path, base: str, rank: int | None, schedule: Schedule
) -> None:
    examples = [example for path in files for example in read_facts(path)]
    rng = random.Random(schedule.seed)
    speaking = [example for example in examples if example.facts]
    silent = [example for example in examples if not example.facts]
    rng.shuffle(silent)
    examples = speaking + silent[: round(len(speaking) * _SILENT_PER_FACT)]
    rng.shuffle(examples)
    training, held_out = split(examples)
    if not training:
        raise InputError("the files hold no turn with a fact (`persona_text`) to train on")

    network, base, save = load_trainable(AutoModelForSeq2SeqLM, base, rank, schedule.seed)
    tokenizer = load_tokenizer(base)

    def batched(examples: Sequence[FactExample]) -> list[list[TokenPair]]:
        pairs = [(e.source.encode(tokenizer), tokenizer.encode(e.facts).ids) for e in examples]
        return batches(pairs, schedule.batch_size, lambda pair: len(pair[0]), rng)

    validation = batched(held_out[:_VALIDATION_EXAMPLES])
    train(R3F(network), batched(training), validation, schedule, output, export=save)
