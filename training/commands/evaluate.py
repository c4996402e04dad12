"""`gieok eval chat`."""

import argparse
import json
from dataclasses import asdict
from pathlib import Path

from gieok.agent.commands.numbers import within
from gieok.agent.commands.options import add_model_options, decoding_of
from gieok.training.corpora.chat import read_dialogues


def configure(parser: argparse.ArgumentParser) -> None:
    subjects = parser.add_subparsers(required=True, metavar="SUBJECT")
    chat = subjects.add_parser("chat", help="PPL, Hits@1 and F1 on a ConvAI2 file")
    chat.add_argument("file", type=Path, metavar="FILE", help="dialogues, such as ConvAI2's")
    chat.add_argument("--limit", type=within(int, 1), metavar="N", help="the first N dialogues")
    chat.add_argument("--json", action="store_true", help="print one JSON object")
    add_model_options(chat)
    chat.set_defaults(run=_evaluate_chat)


def _evaluate_chat(options: argparse.Namespace) -> None:
    dialogues = read_dialogues(options.file)[: options.limit]

    from gieok.agent.model.chat_model import ChatModel
    from gieok.training.evaluate_chat import evaluate_chat

    report = asdict(evaluate_chat(ChatModel(options.model), dialogues, decoding_of(options)))
    if options.json:
        print(json.dumps(report))
        return
    for name, value in report.items():
        shown = f"{value:.2f}" if isinstance(value, float) else value
        print(f"{name:<14}{'no candidates in the file' if value is None else shown}")
