"""Fine-tune BART to write the facts that a turn reveals."""

import random
from collections.abc import Sequence
from pathlib import Path

from tokenizers import Tokenizer
from transformers import AutoModelForSeq2SeqLM

from gieok.summarizer.errors import InputError
from gieok.summarizer.pretrained import load_tokenizer
from gieok.training.adapters import load_trainable
from gieok.training.corpora.msc_facts import FactExample, read_facts
from gieok.training.corpora.split import split
from gieok.training.loop import Schedule, train
from gieok.training.objectives.r3f import R3F, TokenPair

_BATCH_SIZE = 8
_VALIDATION_BATCHES = 16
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
    train(
        R3F(network),
        _batches(training, tokenizer),
        _batches(held_out[: _VALIDATION_BATCHES * _BATCH_SIZE], tokenizer),
        schedule,
        output,
        export=save,
    )


def _batches(examples: Sequence[FactExample], tokenizer: Tokenizer) -> list[list[TokenPair]]:
    """Batch sources of like length, to spend little on padding."""
    pairs = [(e.source.encode(tokenizer), tokenizer.encode(e.facts).ids) for e in examples]
    pairs.sort(key=lambda pair: len(pair[0]))
    return [pairs[start : start + _BATCH_SIZE] for start in range(0, len(pairs), _BATCH_SIZE)]
