"""Train BERTSUM, to extract or to write."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import torch
from transformers import AutoModel

from gieok.summarizer.dialogue.script import sentence_lines
from gieok.summarizer.methods.bertsum.abstractive import (
    END,
    SPECIAL,
    UNKNOWN,
    Abstractor,
    source_windows,
)
from gieok.summarizer.methods.bertsum.inputs import Inputs, Window
from gieok.summarizer.methods.bertsum.network import BertSum, Scorer
from gieok.summarizer.methods.weights import method_settings
from gieok.summarizer.methods.writer import LONGEST_SUMMARY
from gieok.training.adapters import load_trainable
from gieok.training.loop import Schedule
from gieok.training.objectives.bertsum import Abstraction, Extraction, Summarized
from gieok.training.summarizer.examples import Example
from gieok.training.summarizer.run import Run, fitting


def train_extractor(run: Run, name: str, rank: int | None, head: str) -> None:
    examples = run.summarized()
    encoder, base, save = load_trainable(AutoModel, name, rank, run.schedule.seed)
    torch.manual_seed(run.schedule.seed)
    inputs, network = Inputs(base), Scorer(encoder, head)
    network.start_from(name, ["segments", head])

    def encode(example: Example) -> Summarized:
        skipped = int(example.opens_with_context)
        sentences, context = sentence_lines(example.lines[skipped:]), example.lines[0] * skipped
        return Summarized(list(inputs.windows(sentences, context)), sentences, example.summary)

    run.fit(
        Extraction(network),
        examples,
        lambda some: [*map(encode, some)],
        lambda example: sum(len(window.ids) for window in example.windows),
        partial(_save, save, network),
        {"head": head},
    )


def train_abstractor(
    run: Run, name: str, rank: int | None, vocabulary: int, layers: int, for_encoder: Schedule
) -> None:
    """The run's schedule is the decoder's. The encoder's is slower, as it is already trained."""
    examples = run.summarized()
    encoder, base, save = load_trainable(AutoModel, name, rank, run.schedule.seed)
    inputs = Inputs(base)

    def pieces_of(summary: str) -> list[int]:
        return list(inputs.tokenizer.encode(summary, add_special_tokens=False).ids)

    counts = Counter(piece for example in examples for piece in pieces_of(example.summary))
    earlier = method_settings(name)  # a decoder that is there already keeps its shape
    pieces = earlier.get("pieces") or [piece for piece, _ in counts.most_common(vocabulary)]
    layers = earlier.get("layers", layers)
    ids = {piece: id_ for id_, piece in enumerate(pieces, len(SPECIAL))}
    torch.manual_seed(run.schedule.seed)
    network = Abstractor(encoder, pieces, layers)
    network.start_from(name, ["segments", "decoder"])

    def encode(some: Sequence[Example]) -> list[tuple[Window, list[int]]]:
        pairs = [(source_windows(inputs, e.lines), pieces_of(e.summary)) for e in some]
        kept = fitting(pairs, lambda pair: len(pair[0]) == 1 and len(pair[1]) < LONGEST_SUMMARY)
        return [(window, [*(ids.get(p, UNKNOWN) for p in said), END]) for [window], said in kept]

    run.fit(
        Abstraction(network),
        examples,
        encode,
        lambda pair: len(pair[0].ids),
        partial(_save, save, network),
        {"layers": layers, "pieces": pieces},
        apart=(encoder, for_encoder),
    )


def _save(save_encoder: Callable[[Path], None], network: BertSum, folder: Path) -> None:
    save_encoder(folder)
    network.save_added(folder)
