"""`gieok train judge`."""

import argparse
from pathlib import Path

from gieok.training.commands.train.options import add_run_options, filled, start


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files",
        nargs="*",
        type=Path,
        metavar="FILE",
        help="Multi-Session Chat summaries, or changed facts as TOML",
    )
    base = "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1"
    add_run_options(parser, base, batch_size=32, accumulate=1)
    parser.set_defaults(run=_train)


def _train(options: argparse.Namespace) -> None:
    from gieok.agent.memory.judge import SHIPPED
    from gieok.training.loop import Schedule
    from gieok.training.train_judge import train_judge

    train_judge(options.files, options.output, *start(options, SHIPPED), filled(Schedule, options))
