"""`gieok train`: chat, summarizer, facts and judge."""

import argparse

from gieok.training.commands.train import chat, judge, summarizer


def configure(parser: argparse.ArgumentParser) -> None:
    models = parser.add_subparsers(required=True, metavar="MODEL")
    chat.configure(models.add_parser("chat", help="TransferTransfo, on a pretrained decoder"))
    summarizer.configure_dialogues(
        models.add_parser("summarizer", help="a BART that summarizes whole dialogues")
    )
    summarizer.configure_facts(
        models.add_parser("facts", help="a BART that writes a turn's facts, for the memory")
    )
    judge.configure(models.add_parser("judge", help="which memory answers, or replaces, which"))
