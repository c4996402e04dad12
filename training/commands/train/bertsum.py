"""`gieok train bertsum` and `gieok train bertsum-abs`."""

import argparse
from dataclasses import replace

from gieok.agent.commands.arguments import add_defaulted, within
from gieok.training.commands.train.corpus import add_corpus_options, run_of, shipped
from gieok.training.commands.train.options import add_choice, add_run_options, start

_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def configure_extractive(parser: argparse.ArgumentParser) -> None:
    add_corpus_options(parser)
    add_run_options(parser, _ENCODER, batch_size=8)
    add_choice(parser, "--head", ("linear", "transformer", "lstm"), "what scores the sentences")
    parser.set_defaults(run=_train_extractive)


def configure_abstractive(parser: argparse.ArgumentParser) -> None:
    add_corpus_options(parser)
    add_run_options(parser, _ENCODER, batch_size=8, learning_rate=1e-3, steps=2000)
    add_defaulted(
        parser,
        ("--warm-up", within(int, 1), 100, "steps until the decoder has --learning-rate"),
        ("--encoder-learning-rate", within(float, 0), 2e-4, "the encoder's peak rate"),
        ("--encoder-warm-up", within(int, 1), 200, "steps until it has that"),
        ("--layers", within(int, 1), 2, "of the decoder"),
        ("--vocabulary", within(int, 1), 8000, "the summaries' commonest tokens, which it writes"),
    )
    parser.set_defaults(run=_train_abstractive)


def _train_extractive(options: argparse.Namespace) -> None:
    from gieok.training.summarizer.bertsum import train_extractor

    weights = start(options, shipped(options, "bertsum"))
    train_extractor(run_of(options, "bertsum"), *weights, options.head)


def _train_abstractive(options: argparse.Namespace) -> None:
    from gieok.training.summarizer.bertsum import train_abstractor

    run, weights = run_of(options, "bertsum-abs"), start(options, shipped(options, "bertsum"))
    for_encoder = replace(
        run.schedule, learning_rate=options.encoder_learning_rate, warm_up=options.encoder_warm_up
    )
    train_abstractor(run, *weights, options.vocabulary, options.layers, for_encoder)
