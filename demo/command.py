"""`gieok demo`."""

import argparse
import os
from contextlib import closing
from tempfile import TemporaryDirectory

from gieok.agent import Agent
from gieok.agent.commands.arguments import within
from gieok.agent.commands.options import add_agent_options, open_agent
from gieok.agent.personas.built_in import BUILT_IN
from gieok.demo.cast import Cast
from gieok.demo.labels import LABELS


def configure(parser: argparse.ArgumentParser) -> None:
    add_agent_options(parser)
    parser.add_argument(
        "--port", type=within(int, 1, 65535), help="default: the first free one from 7860"
    )
    parser.add_argument("--no-browser", action="store_true", help="do not open the page")
    parser.set_defaults(run=_run)


def _run(options: argparse.Namespace) -> None:
    # Parts of Gradio heed only this variable, not the app's own setting.
    os.environ["GRADIO_ANALYTICS_ENABLED"] = "False"
    with open_agent(options) as first, TemporaryDirectory() as uploads:
        os.environ["GRADIO_TEMP_DIR"] = uploads  # its default is open to the machine's other users
        from gieok.demo.server import serve

        def open_in(namespace: str) -> Agent:
            changed = vars(options) | {"namespace": namespace, "persona": None}
            return open_agent(argparse.Namespace(**changed), first.model)

        labels = LABELS[options.lang]
        with closing(Cast(first, BUILT_IN[options.lang], labels.unnamed, open_in)) as cast:
            serve(cast, labels, options.port, open_browser=not options.no_browser)
