"""`gieok train`: the chat model, the summarizers and the judge."""

import argparse

from gieok.training.commands.train import bart, bertsum, chat, copynet, judge

_MODELS = (
    ("chat", chat.configure, "TransferTransfo, on a pretrained decoder"),
    ("summarizer", bart.configure_dialogues, "a BART that summarizes dialogues or documents"),
    ("facts", bart.configure_facts, "a BART that writes a turn's facts, for the memory"),
    ("pegasus", bart.configure_pegasus, "a BART, pretrained further on gap sentences"),
    ("bertsum", bertsum.configure_extractive, "an encoder that picks sentences"),
    ("bertsum-abs", bertsum.configure_abstractive, "that encoder, with a new decoder"),
    ("copynet", copynet.configure, "a GRU encoder-decoder that can copy words"),
    ("judge", judge.configure, "which memory answers, or replaces, which"),
)


def configure(parser: argparse.ArgumentParser) -> None:
    models = parser.add_subparsers(required=True, metavar="MODEL")
    for name, add_options, meaning in _MODELS:
        add_options(models.add_parser(name, help=meaning))
