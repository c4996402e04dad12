"""The `gieok` command. A subcommand's module is imported only when that subcommand is called."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

# Each module has `configure(parser)`, which adds its options and sets the default `run`.
_COMMANDS = {
    "chat": ("gieok.agent.commands.chat", "chat in the terminal, or through a pipe"),
    "demo": ("gieok.demo.command", "chat in the browser"),
    "serve": (
        "gieok.agent.commands.serve",
        "answer OpenAI's chat API, with a persona and a memory",
    ),
    "memory": ("gieok.agent.commands.memory", "see, change, import and export memories"),
    "summarize": ("gieok.agent.commands.summarize", "summarize a chat or a document"),
    "train": ("gieok.training.commands.train", "train the chat model, a summarizer or the judge"),
    "eval": ("gieok.training.commands.evaluate", "measure chat, memory or summaries"),
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see {self.prog} --help)\n")


def parse(arguments: Sequence[str]) -> argparse.Namespace:
    parser = _Parser(prog="gieok", description="A chat agent that keeps its persona and remembers.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, (module, summary) in _COMMANDS.items():
        command = commands.add_parser(
            name, help=summary, description=f"{summary[0].upper()}{summary[1:]}."
        )
        if name in arguments[:1]:
            import_module(module).configure(command)
    return parser.parse_args(arguments)


def main(argv: Sequence[str] | None = None) -> int:
    options = parse(sys.argv[1:] if argv is None else argv)

    from gieok.summarizer.errors import GieokError

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # a pipe on Windows could not carry Hangul
    try:
        options.run(options)
    except BrokenPipeError:
        # Python would report the closed pipe again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (GieokError, OSError) as error:
        print(f"gieok: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0
