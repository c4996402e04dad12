"""`gieok eval`: chat, memory, summary and facts."""

import argparse
import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from gieok.agent.agent import Agent
from gieok.agent.commands.arguments import within
from gieok.agent.commands.options import add_model_options, add_summarizer_option, decoding_of
from gieok.agent.commands.summarize import add_summary_model_option, summaries_of
from gieok.summarizer import FactWriter, InputError
from gieok.summarizer.transcripts import read_transcripts
from gieok.training.corpora.chat import read_dialogues
from gieok.training.corpora.msc_facts import read_meetings
from gieok.training.evaluation.people import BUILT_IN, read_people

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

    from gieok.agent.model.chat_model import ChatModel
    from gieok.training.evaluation.summary import Written

Result = TypeVar("Result", bound="DataclassInstance")


def configure(parser: argparse.ArgumentParser) -> None:
    subjects = parser.add_subparsers(required=True, metavar="SUBJECT")

    chat = subjects.add_parser("chat", help="PPL, Hits@1 and F1 on a chat corpus")
    chat.add_argument("file", type=Path, metavar="FILE", help="dialogues, such as ConvAI2's")
    _add_shared(chat, "dialogues")
    _add_chat_model(chat)
    chat.add_argument("--no-replies", action="store_true", help="skip generation, and so F1")
    chat.add_argument("--no-memories", action="store_true", help="hide the corpus's memories")
    chat.set_defaults(run=_evaluate_chat)

    memory = subjects.add_parser("memory", help="how well the agent answers from memory")
    memory.add_argument(
        "file", type=Path, nargs="?", default=BUILT_IN, metavar="FILE", help="scripted people"
    )
    _add_shared(memory, "people")
    _add_chat_model(memory)
    add_summarizer_option(memory)
    memory.add_argument(
        "--baseline", action="store_true", help="also prompt the base model with the same memories"
    )
    memory.set_defaults(run=_evaluate_memory)

    summary = subjects.add_parser("summary", help="ROUGE on dialogues with summaries")
    summary.add_argument("file", type=Path, metavar="FILE", help="DialogSum, SAMSum, AIHub or CSV")
    _add_shared(summary, "dialogues")
    add_summary_model_option(summary)
    summary.add_argument("--lead-3", action="store_true", help="score the first three turns")
    summary.set_defaults(run=_evaluate_summary)

    facts = subjects.add_parser("facts", help="how well the memory's summarizer writes facts")
    facts.add_argument("file", type=Path, metavar="FILE", help="Multi-Session Chat summaries")
    _add_shared(facts, "meetings")
    add_summary_model_option(facts)
    facts.set_defaults(run=_evaluate_facts)


def _add_shared(parser: argparse.ArgumentParser, items: str) -> None:
    parser.add_argument("--limit", type=within(int, 1), metavar="N", help=f"the first N {items}")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.add_argument(
        "--output", type=Path, metavar="FILE", help="write each example's result, as JSON Lines"
    )


def _add_chat_model(parser: argparse.ArgumentParser) -> None:
    add_model_options(parser)
    parser.add_argument(
        "--full-precision", action="store_true", help="float32, even where bfloat16 is faster"
    )


def _evaluate_chat(options: argparse.Namespace) -> None:
    dialogues = read_dialogues(options.file, to_evaluate=True)[: options.limit]
    if not any(exchange.reply for dialogue in dialogues for exchange in dialogue.exchanges):
        raise InputError(f"{options.file} holds no reply to measure against")
    decoding = None if options.no_replies else decoding_of(options)
    model = _load_model(options)

    from gieok.training.evaluation.chat import chat_report, measure_turns, without_memories

    if options.no_memories:
        dialogues = list(map(without_memories, dialogues))
    results = _recorded(measure_turns(model, dialogues, decoding), options)
    _print({**chat_report(results), "base_model": model.base}, options.json)


def _evaluate_memory(options: argparse.Namespace) -> None:
    people, decoding = read_people(options.file)[: options.limit], decoding_of(options)
    model = _load_model(options)

    from gieok.training.evaluation.memory import ask_people, memory_report
    from gieok.training.evaluation.prompted import PromptedModel

    def open_agent(persona: list[str], store: Path) -> Agent:
        return Agent(persona, store, model=model, summarizer=options.summarizer, decoding=decoding)

    baseline = PromptedModel(model.base) if options.baseline else None
    answers = _recorded(ask_people(open_agent, people, baseline), options)
    _print({**memory_report(answers), "base_model": model.base}, options.json)


def _evaluate_summary(options: argparse.Namespace) -> None:
    transcripts = read_transcripts(options.file, need_times=False)[: options.limit]
    if lacking := [t.id or n for n, t in enumerate(transcripts, 1) if not t.summaries]:
        raise InputError(
            f"{options.file} has no summary to measure against for dialogue {lacking[0]}"
        )

    from gieok.training.evaluation.summary import judged, lead_3, summary_report

    def results() -> Iterator["Written"]:
        summaries = (
            map(lead_3, transcripts) if options.lead_3 else summaries_of(transcripts, options.model)
        )
        yield from map(judged, transcripts, summaries)

    _print(summary_report(_recorded(results(), options)), options.json)


def _evaluate_facts(options: argparse.Namespace) -> None:
    meetings = read_meetings(options.file)[: options.limit]

    from gieok.training.evaluation.summary import facts_report, write_facts

    results = _recorded(write_facts(FactWriter(options.model), meetings), options)
    _print(facts_report(results), options.json)


def _load_model(options: argparse.Namespace) -> "ChatModel":
    from gieok.agent.model.chat_model import ChatModel

    return ChatModel(options.model, full_precision=options.full_precision)


def _recorded(results: Iterable[Result], options: argparse.Namespace) -> list[Result]:
    """Each result is written as it comes, so that a long run that is stopped keeps them."""
    if (path := options.output) is None:
        return list(results)
    if path.exists() and path.samefile(options.file):
        raise InputError(f"--output would overwrite the input file {options.file}")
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
