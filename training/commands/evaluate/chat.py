"""`gieok eval chat`."""

import argparse
from pathlib import Path

from gieok.agent import Decoding
from gieok.agent.commands.options import add_model_options, decoding_of
from gieok.summarizer import InputError
from gieok.training.commands.evaluate.reports import add_report_options, print_report, recorded
from gieok.training.corpora.chat import read_dialogues


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="dialogues, such as ConvAI2's")
    add_report_options(parser, "dialogues")
    add_model_options(parser)
    parser.add_argument("--no-replies", action="store_true", help="skip generation, and so F1")
    parser.add_argument("--no-ranking", action="store_true", help="skip candidates, and so Hits@1")
    parser.add_argument("--no-memories", action="store_true", help="hide the corpus's memories")
    parser.set_defaults(run=_evaluate_chat)


def _evaluate_chat(options: argparse.Namespace) -> None:
    dialogues = read_dialogues(options.file, to_evaluate=True)[: options.limit]
    if not any(exchange.reply for dialogue in dialogues for exchange in dialogue.exchanges):
        raise InputError(f"{options.file} holds no reply to measure against")
    decoding = None if options.no_replies else decoding_of(options, Decoding())

    from gieok.agent.model.chat_model import ChatModel
    from gieok.training.evaluation.chat import chat_report, measure_turns, stripped

    model = ChatModel(options.model, full_precision=options.full_precision)
    dialogues = [
        stripped(dialogue, memories=options.no_memories, distractors=options.no_ranking)
        for dialogue in dialogues
    ]
    results = recorded(measure_turns(model, dialogues, decoding), options)
    print_report({**chat_report(results), "base_model": model.base}, options.json)
