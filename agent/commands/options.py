"""The options that describe an agent, shared by the commands that run one."""

import argparse
import os
from pathlib import Path

from platformdirs import user_data_path

from gieok.agent.agent import Agent
from gieok.agent.commands.arguments import add_defaulted, add_precision_option
from gieok.agent.model.decoding import Decoding
from gieok.agent.persona import DEFAULT_PERSONA, read_persona


def add_model_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--model", help="chat weights, as a folder or a hub name (default: the shipped ones)"
    )
    add_precision_option(parser)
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


def add_memory_model_options(parser: argparse.ArgumentParser) -> None:
    for flag, command in (("--summarizer", "facts"), ("--judge", "judge")):
        parser.add_argument(
            flag, help=f"weights from `gieok train {command}` (default: the shipped ones)"
        )


def add_store_options(parser: argparse.ArgumentParser) -> None:
    home = Path(os.environ.get("GIEOK_HOME") or user_data_path("gieok", appauthor=False))
    parser.add_argument(
        "--store",
        default=home / "memory.db",
        metavar="PATH",
        help="the memory file, or a postgresql:// URL (default: %(default)s)",
    )
    parser.add_argument(
        "--namespace", default="default", help="keeps several bots apart in one store"
    )
    add_memory_model_options(parser)


def add_user_option(parser: argparse.ArgumentParser, *, required: bool = False) -> None:
    meaning = "whose memory to use" + ("" if required else " (default: %(default)s)")
    parser.add_argument("--user", default="user", required=required, metavar="NAME", help=meaning)


def add_agent_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--persona", type=Path, metavar="FILE", help="a text file of the agent's own sentences"
    )
    add_store_options(parser)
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
        judge=options.judge,
        decoding=decoding_of(options),
        full_precision=options.full_precision,
    )
