"""`gieok eval memory`, `gieok eval retrieval` and `gieok eval changes`."""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from gieok.agent import Agent, Memory
from gieok.agent.commands.options import (
    add_memory_model_options,
    add_replier_options,
    decoding_of,
    replier_of,
)
from gieok.agent.memory.models import DEFAULT_EMBEDDER
from gieok.agent.model.replier import load_model
from gieok.training.commands.evaluate.reports import add_report_options, print_report, recorded
from gieok.training.corpora.changes import read_changes
from gieok.training.corpora.locomo import read_conversations
from gieok.training.evaluation import changes, people, retrieval
from gieok.training.evaluation.memory import ask_people, memory_report


def configure_memory(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file",
        type=Path,
        nargs="?",
        metavar="FILE",
        help="scripted people (default: those of the --lang)",
    )
    add_report_options(parser, "people")
    add_replier_options(parser)
    add_memory_model_options(parser)
    parser.add_argument(
        "--baseline", action="store_true", help="also prompt the base model with the same memories"
    )
    parser.add_argument(
        "--by-kind", action="store_true", help="also ask with turns alone, and summaries alone"
    )
    parser.set_defaults(run=_evaluate_memory)


def configure_retrieval(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="conversations, as LoCoMo has them")
    add_report_options(parser, "conversations")
    parser.add_argument("--embedder", default=DEFAULT_EMBEDDER, help="a folder or a hub name")
    add_memory_model_options(parser)
    parser.add_argument("--no-summaries", action="store_true", help="search the turns alone")
    parser.set_defaults(run=_evaluate_retrieval)


def configure_changes(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", type=Path, nargs="?", default=changes.BUILT_IN, metavar="FILE", help="changed facts"
    )
    add_report_options(parser, "pairs")
    add_memory_model_options(parser)
    parser.set_defaults(run=_evaluate_changes)


def _evaluate_memory(options: argparse.Namespace) -> None:
    options.file = options.file or people.BUILT_IN[options.lang]
    scripts, model = people.read_people(options.file)[: options.limit], replier_of(options)
    decoding, base = decoding_of(options, model.decoding), getattr(model, "base", model.name)

    def open_agent(persona: list[str], store: Path) -> Agent:
        return Agent(persona, store, model=model, decoding=decoding, **_models(options))

    baseline = load_model(base) if options.baseline else None
    answers = recorded(ask_people(open_agent, scripts, baseline, options.by_kind), options)
    print_report({**memory_report(answers), "base_model": base}, options.json)


def _evaluate_retrieval(options: argparse.Namespace) -> None:
    conversations = read_conversations(options.file)[: options.limit]

    def open_memory(store: Path) -> Memory:
        return Memory(store, embedder=options.embedder, background=False, **_models(options))

    results = retrieval.retrieve(
        open_memory, conversations, options.embedder, summaries=not options.no_summaries
    )
    print_report(retrieval.retrieval_report(recorded(results, options)), options.json)


def _evaluate_changes(options: argparse.Namespace) -> None:
    pairs = read_changes(options.file)[: options.limit]
    with (
        TemporaryDirectory() as folder,
        Memory(Path(folder, "memory.db"), background=False, **_models(options)) as memory,
    ):
        results = recorded(changes.judge_changes(memory, pairs), options)
    print_report(changes.changes_report(results), options.json)


def _models(options: argparse.Namespace) -> dict[str, Any]:
    return {"summarizer": options.summarizer, "judge": options.judge}
