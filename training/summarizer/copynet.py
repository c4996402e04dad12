"""Train the GRU encoder-decoder, from nothing."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import torch
from safetensors.torch import save_file

from gieok.summarizer.errors import InputError
from gieok.summarizer.methods.copynet.network import WEIGHTS_FILE, WINDOW, CopyNet, Design
from gieok.summarizer.methods.copynet.vocabulary import Vocabulary
from gieok.summarizer.methods.writer import LONGEST_SUMMARY
from gieok.summarizer.segments import segments
from gieok.training.objectives.copying import Copying
from gieok.training.objectives.seq2seq import TokenPair
from gieok.training.summarizer.examples import Example
from gieok.training.summarizer.run import Run, fitting, total_length


def train_copynet(run: Run, design: Design, most_words: int) -> None:
    if design.width % 2:
        raise InputError(f"--width must be even, not {design.width}")
    examples = run.summarized()
    counts: Counter[str] = Counter()
    for example in examples:  # by examples, so that a name in one of them is left to be copied
        texts = (*example.lines, example.summary)
        counts.update(dict.fromkeys((word for text in texts for word in segments(text)), 1))
    vocabulary = Vocabulary([word for word, _ in counts.most_common(most_words)])
    torch.manual_seed(run.schedule.seed)
    network = CopyNet(len(vocabulary), design)

    def pair(example: Example) -> TokenPair:
        ids, lent = vocabulary.source(example.lines)
        return ids, vocabulary.target(example.summary, lent if design.copy else [])

    def encode(some: Sequence[Example]) -> list[TokenPair]:
        pairs = [*map(pair, some)]
        return fitting(pairs, lambda p: len(p[0]) <= WINDOW and len(p[1]) <= LONGEST_SUMMARY)

    def save(folder: Path) -> None:
        weights = {name: weight.half() for name, weight in network.state_dict().items()}
        save_file(weights, folder / WEIGHTS_FILE)

    settings = {"design": asdict(design), "words": vocabulary.words}
    run.fit(Copying(network), examples, encode, total_length, save, settings)
