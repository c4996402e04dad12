"""Train the memory's judge on the lessons, on real talk, and on files of changed facts."""

import random
from collections.abc import Sequence
from pathlib import Path

from transformers import AutoModelForSequenceClassification

from gieok.summarizer.errors import ModelError
from gieok.summarizer.hub import shared_tokenizer
from gieok.training.adapters import load_trainable
from gieok.training.batching import batches
from gieok.training.corpora.changes import read_changes
from gieok.training.corpora.msc_facts import read_meetings
from gieok.training.corpora.msc_pairs import talk_pairs
from gieok.training.lessons.pairs import PairWriter, built_in_changes
from gieok.training.loop import Schedule, train
from gieok.training.objectives.pair_labels import PairLabels

_DRAWS = 2


def train_judge(
    files: Sequence[Path], output: Path, base: str, rank: int | None, schedule: Schedule
) -> None:
    rng = random.Random(schedule.seed)
    changes, meetings = built_in_changes(), []
    for path in files:
        if path.suffix.lower() == ".toml":
            changes += read_changes(path)
        else:
            meetings += read_meetings(path)
    writer = PairWriter(rng)
    pairs = [
        pair for _ in range(_DRAWS) for pair in writer.pairs(changes) + talk_pairs(meetings, rng)
    ]
    network, name, save = load_trainable(
        AutoModelForSequenceClassification, base, rank, schedule.seed
    )
    if network.config.num_labels != 1:
        raise ModelError(f"{base} is not a cross-encoder that gives one score")
    tokenizer = shared_tokenizer(name)
    examples = [(tokenizer.encode(*pair).ids, label) for pair, label in pairs]
    grouped = batches(examples, schedule.batch_size, lambda example: len(example[0]), rng)
    train(PairLabels(network), grouped, [], schedule, output, save)
