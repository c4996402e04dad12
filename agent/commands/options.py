"""The options that describe an agent, shared by the commands that run one."""

import argparse
import os
from pathlib import Path

from platformdirs import user_data_path

from gieok.agent.agent import Agent
from gieok.agent.commands.arguments import add_defaulted
from gieok.agent.model.decoding import Decoding
from gieok.agent.persona import DEFAULT_PERSONA, read_persona


def add_model_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--model", help="chat weights, as a folder or a hub name (default: the shipped ones)"
    )
    add_defaulted(
        parser,
        ("--beams", int, Decoding.beams, "the width of the search for a reply"),
        ("--ngram", int, Decoding.ngram, "refuse copies of this many tokens; 0 allows all"),
        (
            "--next-utterance-weight",
            float,
            Decoding.next_utterance_weight,
            "that score's weight in the choice among beams",
        ),
    )


def add_summarizer_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--summarizer", help="weights from `gieok train facts` (default: the shipped ones)"
    )


def add_agent_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--persona", type=Path, metavar="FILE", help="a text file of the agent's own sentences"
    )
    home = Path(os.environ.get("GIEOK_HOME") or user_data_path("gieok", appauthor=False))
    parser.add_argument(
        "--store",
        type=Path,
        default=home / "memory.db",
        metavar="PATH",
        help="the memory file (default: %(default)s)",
    )
    parser.add_argument(
        "--namespace", default="default", help="keeps several bots apart in one store"
    )
    add_summarizer_option(parser)
    add_model_options(parser)


def decoding_of(options: argparse.Namespace) -> Decoding:
    return Decoding(options.beams, options.ngram, options.next_utterance_weight)


def open_agent(options: argparse.Namespace) -> Agent:
    return Agent(
        read_persona(options.persona) if options.persona else DEFAULT_PERSONA,
        options.store,
        model=options.model,
        namespace=options.namespace,
        summarizer=options.summarizer,
        decoding=decoding_of(options),
    )
