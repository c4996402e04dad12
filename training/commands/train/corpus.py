"""The options that say what a summarizer learns from."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from gieok.summarizer import InputError
from gieok.training.commands.train.options import filled

if TYPE_CHECKING:
    from gieok.training.summarizer.run import Run


def add_corpus_options(parser: argparse.ArgumentParser) -> None:
    files = "dialogues or documents, with summaries: DialogSum, SAMSum, AIHub, JSON or CSV"
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help=files)
    parser.add_argument(
        "--without",
        nargs="+",
        type=Path,
        default=[],
        metavar="FILE",
        help="leave out the dialogues that are also in these files, such as a test set",
    )
    for flag, meaning in (
        ("--facts", "learn to write the memory, from Multi-Session Chat summary files"),
        ("--type-and-topic", "open the input with the corpus's labels"),
        ("--strip-emoticons", "drop emoji and ㅋㅋ"),
    ):
        parser.add_argument(flag, action="store_true", help=meaning)


def add_fact_options(parser: argparse.ArgumentParser) -> None:
    files = "a Multi-Session Chat summary file"
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help=files)
    parser.set_defaults(facts=True, without=[], type_and_topic=False, strip_emoticons=False)


def run_of(options: argparse.Namespace, method: str) -> "Run":
    from gieok.summarizer.dialogue.style import Style
    from gieok.training.loop import Schedule
    from gieok.training.summarizer.examples import dialogue_corpus, fact_corpus
    from gieok.training.summarizer.run import Run

    style = filled(Style, options)
    if not options.facts:
        corpus = dialogue_corpus(options.files, options.without, style)
    elif options.without or style != Style():
        raise InputError("--without, --type-and-topic and --strip-emoticons are not for --facts")
    else:
        corpus = fact_corpus(options.files, options.seed, to_extract=method == "bertsum")
    return Run(method, corpus, options.output, filled(Schedule, options))


def shipped(options: argparse.Namespace, method: str) -> Path:
    from gieok.summarizer.dialogue import summarizer
    from gieok.summarizer.facts import writer

    return (writer.SHIPPED if options.facts else summarizer.SHIPPED) / method
