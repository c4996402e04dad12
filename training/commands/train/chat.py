"""`gieok train chat`."""

import argparse
from pathlib import Path

from gieok.agent.commands.arguments import add_defaulted, name_and_count, within
from gieok.training.commands.train.options import add_run_options, filled, start


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files",
        nargs="*",
        type=name_and_count,
        metavar="FILE[:N]",
        help="a dialogue corpus; with :N, that many of its dialogues, repeated if it has fewer",
    )
    add_run_options(parser, "HuggingFaceTB/SmolLM2-360M-Instruct", batch_size=1, accumulate=2)
    add_defaulted(
        parser,
        ("--lessons", within(int, 0), 1400, "built-in dialogues to mix in, which teach memory use"),
        ("--distractors", within(int, 1, 19), 2, "wrong replies for each true one"),
        ("--next-utterance-loss", within(float, 0), 0.5, "that loss's weight; 0 leaves it out"),
    )
    parser.add_argument(
        "--no-state-embeddings",
        dest="state_embeddings",
        action="store_false",
        help="leave the dialogue-state embeddings untrained",
    )
    parser.set_defaults(run=_train)


def _train(options: argparse.Namespace) -> None:
    from gieok.agent.model.chat_model import SHIPPED
    from gieok.training.loop import Schedule
    from gieok.training.train_chat import Method, train_chat

    files = [(Path(name), count) for name, count in options.files]
    schedule, method = filled(Schedule, options), filled(Method, options)
    train_chat(files, options.output, *start(options, SHIPPED), schedule, method)
