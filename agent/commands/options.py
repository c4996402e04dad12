"""The options that describe an agent, shared by the commands that run one."""

import argparse
import os
from dataclasses import replace
from pathlib import Path

from platformdirs import user_data_path

from gieok.agent.agent import Agent
from gieok.agent.commands.arguments import add_defaulted, add_precision_option, within
from gieok.agent.limits import check_name
from gieok.agent.memory.storage.store import Store
from gieok.agent.model.decoding import Decoding
from gieok.agent.model.language import KOREAN_MODEL
from gieok.agent.model.replier import ENDPOINT_TIMEOUT, ENDPOINT_WINDOW, Replier, load_model
from gieok.agent.personas.built_in import BUILT_IN
from gieok.agent.personas.persona import read_persona
from gieok.summarizer.errors import ModelError

_DECODING = (
    ("beams", int, "the width of the search for a reply"),
    ("ngram", int, "refuse copies of this many tokens; 0 allows all"),
    ("next_utterance_weight", float, "that score's weight in the choice among beams"),
)


def add_model_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--model", help="chat weights, as a folder or a hub name (default: the shipped ones)"
    )
    add_precision_option(parser)
    for name, kind, meaning in _DECODING:
        default = f"default: {getattr(Decoding, name)} for the shipped weights"
        parser.add_argument(f"--{name.replace('_', '-')}", type=kind, help=f"{meaning} ({default})")


def add_replier_options(parser: argparse.ArgumentParser) -> None:
    add_model_options(parser)
    parser.add_argument(
        "--lang", choices=BUILT_IN, default="en", help="of the default model, persona and labels"
    )
    parser.add_argument(
        "--endpoint",
        metavar="URL",
        help="an OpenAI-compatible server that writes the replies; --model then names its model, "
        "and $GIEOK_ENDPOINT_KEY holds its key",
    )
    add_defaulted(
        parser,
        (
            "--endpoint-timeout",
            within(float, 0.1),
            ENDPOINT_TIMEOUT,
            "its longest silence, in seconds",
        ),
        ("--endpoint-window", within(int, 512), ENDPOINT_WINDOW, "its model's context, in tokens"),
    )


def add_memory_model_options(parser: argparse.ArgumentParser) -> None:
    for flag, meaning in (
        ("--summarizer", "`bertsum`, or weights from `gieok train facts` or from `--facts`"),
        ("--judge", "weights from `gieok train judge`"),
    ):
        parser.add_argument(flag, help=f"{meaning} (default: the shipped ones)")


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
        "--persona",
        type=Path,
        metavar="FILE",
        help="the agent's own sentences as text, or a character card as JSON or PNG",
    )
    add_store_options(parser)
    add_replier_options(parser)


def decoding_of(options: argparse.Namespace, default: Decoding) -> Decoding:
    given = {name: getattr(options, name) for name, *_ in _DECODING}
    return replace(default, **{name: value for name, value in given.items() if value is not None})


def replier_of(options: argparse.Namespace) -> Replier:
    decoding_of(options, Decoding())  # a bad setting need not wait for the model
    if options.endpoint is not None:
        from gieok.agent.model.instruct.endpoint import Endpoint

        limits = {"timeout": options.endpoint_timeout, "window": options.endpoint_window}
        return Endpoint(options.endpoint, options.model, **limits)
    if options.model or options.lang != "ko":
        return load_model(options.model, full_precision=options.full_precision)
    try:
        return load_model(KOREAN_MODEL, full_precision=options.full_precision)
    except ModelError as error:
        raise ModelError(f"{error} (--model or --endpoint can name another)") from error


def open_agent(options: argparse.Namespace, model: Replier | None = None) -> Agent:
    persona = read_persona(options.persona) if options.persona else BUILT_IN[options.lang][0]
    # A bad store is found before the model's long load.
    Store(options.store, check_name(options.namespace, "the namespace")).database.close()
    model = model or replier_of(options)
    return Agent(
        persona,
        options.store,
        model=model,
        namespace=options.namespace,
        summarizer=options.summarizer,
        judge=options.judge,
        decoding=decoding_of(options, model.decoding),
    )
