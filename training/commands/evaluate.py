"""`gieok eval chat` and `gieok eval memory`."""

import argparse
import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from gieok.agent.agent import Agent
from gieok.agent.commands.numbers import within
from gieok.agent.commands.options import add_model_options, add_summarizer_option, decoding_of
from gieok.summarizer.errors import InputError
from gieok.training.corpora.chat import read_dialogues
from gieok.training.evaluation.people import BUILT_IN, read_people

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

    from gieok.agent.model.chat_model import ChatModel

Result = TypeVar("Result", bound="DataclassInstance")


def configure(parser: argparse.ArgumentParser) -> None:
    subjects = parser.add_subparsers(required=True, metavar="SUBJECT")

    chat = subjects.add_parser("chat", help="PPL, Hits@1 and F1 on a chat corpus")
    chat.add_argument("file", type=Path, metavar="FILE", help="dialogues, such as ConvAI2's")
    _add_shared(chat, "dialogues")
    chat.add_argument("--no-replies", action="store_true", help="skip generation, and so F1")
    chat.add_argument("--no-memories", action="store_true", help="hide the corpus's memories")
    chat.set_defaults(run=_evaluate_chat)

    memory = subjects.add_parser("memory", help="how well the agent answers from memory")
    memory.add_argument(
        "file", type=Path, nargs="?", default=BUILT_IN, metavar="FILE", help="scripted people"
    )
    _add_shared(memory, "people")
    add_summarizer_option(memory)
    memory.add_argument(
        "--baseline", action="store_true", help="also prompt the base model with the same memories"
    )
    memory.set_defaults(run=_evaluate_memory)


def _add_shared(parser: argparse.ArgumentParser, items: str) -> None:
    parser.add_argument("--limit", type=within(int, 1), metavar="N", help=f"the first N {items}")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.add_argument(
        "--output", type=Path, metavar="FILE", help="write each example's result, as JSON Lines"
    )
    add_model_options(parser)
    parser.add_argument(
        "--full-precision", action="store_true", help="float32, even where bfloat16 is faster"
    )


def _evaluate_chat(options: argparse.Namespace) -> None:
    dialogues = read_dialogues(options.file, to_evaluate=True)[: options.limit]
    decoding = None if options.no_replies else decoding_of(options)
    model = _load_model(options)

    from gieok.training.evaluation.chat import chat_report, measure_turns, without_memories

    if options.no_memories:
        dialogues = list(map(without_memories, dialogues))
    results = _recorded(measure_turns(model, dialogues, decoding), options.output)
    _print({**chat_report(results), "base_model": model.base}, options.json)


def _evaluate_memory(options: argparse.Namespace) -> None:
    people, decoding = read_people(options.file)[: options.limit], decoding_of(options)
    model = _load_model(options)

    from gieok.training.evaluation.memory import ask_people, memory_report
    from gieok.training.evaluation.prompted import PromptedModel

    def open_agent(persona: list[str], store: Path) -> Agent:
        return Agent(persona, store, model=model, summarizer=options.summarizer, decoding=decoding)

    baseline = PromptedModel(model.base) if options.baseline else None
    answers = _recorded(ask_people(open_agent, people, baseline), options.output)
    _print({**memory_report(answers), "base_model": model.base}, options.json)


def _load_model(options: argparse.Namespace) -> "ChatModel":
    if options.output and options.output.exists() and options.output.samefile(options.file):
        raise InputError(f"--output would overwrite the input file {options.file}")

    from gieok.agent.model.chat_model import ChatModel

    return ChatModel(options.model, full_precision=options.full_precision)


def _recorded(results: Iterable[Result], path: Path | None) -> list[Result]:
    """Each result is written as it comes, so that a long run that is stopped keeps them."""
    if path is None:
        return list(results)
    kept = []
    with path.open("w", buffering=1, encoding="utf-8") as file:
        for result in results:
            print(json.dumps(asdict(result), ensure_ascii=False), file=file)
            kept.append(result)
    return kept


def _print(report: Mapping[str, object], as_json: bool) -> None:
    if as_json:
        print(json.dumps(report))
        return
    for name, value in report.items():
        shown = f"{value:.2f}" if isinstance(value, float) else value
        print(f"{name:<19}{'not measured' if value is None else shown}")
