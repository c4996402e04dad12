"""`gieok chat`: a prompt in a terminal; through a pipe, one line out for each line in."""

import argparse
import io
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import cast

from gieok.agent.agent import Agent
from gieok.agent.commands.options import add_agent_options, add_user_option, open_agent
from gieok.agent.limits import MESSAGE_CHARS, check_name
from gieok.summarizer.errors import EndpointError, InputError
from gieok.summarizer.text import one_line, printable

_LABELS = {
    "en": ("Type a message. Ctrl-D or /quit ends the chat.", "you> ", "bot> "),
    "ko": ("메시지를 입력하세요. Ctrl-D 또는 /quit으로 끝냅니다.", "나> ", "봇> "),
}


def configure(parser: argparse.ArgumentParser) -> None:
    add_agent_options(parser)
    add_user_option(parser)
    parser.set_defaults(run=_run)


def _run(options: argparse.Namespace) -> None:
    user = check_name(options.user, "the user")
    with open_agent(options) as agent:
        agent.new_conversation(user=user)
        if sys.stdin.isatty():
            _chat_at_prompt(agent, user, *_LABELS[options.lang])
        else:
            _chat_through_pipe(agent, user)


def _chat_at_prompt(agent: Agent, user: str, advice: str, you: str, bot: str) -> None:
    with suppress(ImportError):
        import readline  # noqa: F401  # gives input() line editing, where the platform has it
    print(advice)
    if greeting := agent.greeting(user=user):
        print(bot + printable(greeting))
    with suppress(EOFError):
        while (message := input(you)).strip() != "/quit":
            try:
                pieces = agent.stream(message, user=user)
                print(bot, end="", flush=True)
                for piece in pieces:
                    print(printable(piece), end="", flush=True)
                print()
            except (InputError, EndpointError) as error:
                print(f"gieok: {error}", file=sys.stderr)


def _chat_through_pipe(agent: Agent, user: str) -> None:
    """A bad line gets an empty reply, so that the rest are answered and the lines still pair up."""
    cast(io.TextIOWrapper, sys.stdin).reconfigure(encoding="utf-8-sig", errors="surrogateescape")
    refused = False
    for number, message in enumerate(_lines(), 1):
        try:
            text = one_line(printable(agent.reply(message, user=user).text))
        except (InputError, EndpointError) as error:
            print(f"gieok: line {number}: {error}", file=sys.stderr)
            text, refused = "", True
        print(text, flush=True)
    if refused:
        sys.exit(1)


def _lines() -> Iterator[str]:
    """Of a line past the limit, keep only enough to refuse it."""
    size = MESSAGE_CHARS + len("\r\n")
    while line := sys.stdin.readline(size):
        rest = line
        while len(rest) == size and not rest.endswith("\n"):
            rest = sys.stdin.readline(size)
        yield line.removesuffix("\n").removesuffix("\r")
