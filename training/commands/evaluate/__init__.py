"""`gieok eval`."""

import argparse

from gieok.training.commands.evaluate import chat, memory, summary

_SUBJECTS = {
    "chat": (chat.configure, "PPL, Hits@1 and F1 on a chat corpus"),
    "memory": (memory.configure_memory, "how well the agent answers from memory"),
    "retrieval": (memory.configure_retrieval, "how well a search finds the turns that answer"),
    "changes": (memory.configure_changes, "how well the memory tells that a fact has changed"),
    "summary": (summary.configure_summary, "ROUGE on dialogues with summaries"),
    "facts": (summary.configure_facts, "how well the memory's summarizer writes facts"),
}


def configure(parser: argparse.ArgumentParser) -> None:
    subjects = parser.add_subparsers(required=True, metavar="SUBJECT")
    for name, (add_options, meaning) in _SUBJECTS.items():
        add_options(subjects.add_parser(name, help=meaning))
