"""`gieok train copynet`."""

import argparse

from gieok.agent.commands.arguments import add_defaulted, within
from gieok.training.commands.train.corpus import add_corpus_options, run_of
from gieok.training.commands.train.options import add_run_options, filled


def configure(parser: argparse.ArgumentParser) -> None:
    add_corpus_options(parser)
    add_run_options(parser, None, batch_size=16, learning_rate=2e-3, steps=2000)
    add_defaulted(
        parser,
        ("--vocabulary", within(int, 1), 5000, "the commonest words, or Korean morphemes"),
        ("--width", within(int, 2), 256, "of the decoder; each direction of the encoder has half"),
    )
    for name, meaning in (
        ("input-feeding", "keep the decoder's last layer from its next attention and input"),
        ("copy", "only generate words"),
    ):
        target = name.replace("-", "_")
        parser.add_argument(f"--no-{name}", dest=target, action="store_false", help=meaning)
    parser.set_defaults(run=_train)


def _train(options: argparse.Namespace) -> None:
    from gieok.summarizer.methods.copynet.network import Design
    from gieok.training.summarizer.copynet import train_copynet

    train_copynet(run_of(options, "copynet"), filled(Design, options), options.vocabulary)
