"""`gieok serve`."""

import argparse
import ipaddress
import os
import signal
import socket

from gieok.agent.commands.arguments import add_defaulted, within
from gieok.agent.commands.options import add_agent_options, open_agent
from gieok.agent.limits import check_name
from gieok.summarizer.errors import InputError

_SPARE_CONNECTIONS = 500
_SECONDS_TO_FINISH = 60  # for the requests under way, after SIGTERM or Ctrl-C


def configure(parser: argparse.ArgumentParser) -> None:
    add_agent_options(parser)
    add_defaulted(
        parser,
        ("--host", str, "127.0.0.1", "any address but loopback needs a key"),
        ("--port", within(int, 0, 65535), 8000, "0 takes any that is free"),
        ("--queue", within(int, 0), 56, "requests that may wait; more are refused"),
    )
    parser.add_argument("--user", metavar="NAME", help="the user of requests that name none")
    parser.add_argument(
        "--api-key",
        metavar="KEY",
        help="what clients must send (default: $GIEOK_API_KEY, which other programs cannot list)",
    )
    parser.set_defaults(run=_run)


def _run(options: argparse.Namespace) -> None:
    key = (options.api_key or os.environ.get("GIEOK_API_KEY", "")).strip()
    if options.user is not None:
        check_name(options.user, "the user")
    with (
        _bound(options.host, options.port, has_key=bool(key)) as bound,
        open_agent(options) as agent,
    ):
        import uvicorn

        from gieok.agent.server.app import build_app

        config = uvicorn.Config(
            build_app(agent, key=key, user=options.user, queue=options.queue),
            log_level="warning",
            ws="none",
            limit_concurrency=options.queue + _SPARE_CONNECTIONS,
            proxy_headers=False,
            timeout_graceful_shutdown=_SECONDS_TO_FINISH,
        )
        server = uvicorn.Server(config)
        # uvicorn raises the signal again once it has finished, before the store is closed.
        signal.signal(signal.SIGTERM, server.handle_exit)
        bound.listen()
        host, port = bound.getsockname()[:2]
        print(f"Serving http://{f'[{host}]' if ':' in host else host}:{port}/v1", flush=True)
        server.run([bound])


def _bound(host: str, port: int, *, has_key: bool) -> socket.socket:
    """Bound before the models load, so that a bad address is known at once."""
    try:
        found = socket.getaddrinfo(
            host or None, port, type=socket.SOCK_STREAM, flags=socket.AI_PASSIVE
        )
        family, kind, protocol, _, address = min(found)  # IPv4, where the name has both
        if not (has_key or ipaddress.ip_address(address[0]).is_loopback):
            raise InputError(f"other machines can reach {host!r}: set GIEOK_API_KEY or --api-key")
        bound = socket.socket(family, kind, protocol)
        if os.name == "posix":  # elsewhere it would let another program take the port
            bound.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        bound.bind(address)
    except (OSError, UnicodeError) as error:
        raise InputError(f"cannot listen on {host}, port {port}: {error}") from error
    return bound
