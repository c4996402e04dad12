"""`gieok demo`."""

import argparse
import os

from gieok.agent.commands.arguments import within
from gieok.agent.commands.options import add_agent_options, open_agent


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
    with open_agent(options) as agent:
        from gieok.demo.server import serve

        serve(agent, options.port, open_browser=not options.no_browser)
