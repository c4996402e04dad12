"""`gieok memory`: list, search, add, edit, delete, forget, import and export."""

import argparse
import json
import os
import sys
from collections.abc import Callable, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path

from tqdm import tqdm

from gieok.agent import Hit, InputError, Memory, StoreError, Turn
from gieok.agent.commands.arguments import add_date_order, within
from gieok.agent.commands.options import add_store_options, add_user_option
from gieok.agent.memory.exporting import export_lines
from gieok.agent.memory.importing import read_import
from gieok.agent.memory.storage.store import file_of
from gieok.summarizer.text import one_line, printable

Options = argparse.Namespace
_bar = partial(tqdm, unit="turn", leave=False)


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(required=True, metavar="ACTION")

    def action(name: str, run: Callable[[Options], None], meaning: str) -> argparse.ArgumentParser:
        command = actions.add_parser(name, help=meaning, description=meaning)
        add_store_options(command)
        if name != "users":
            add_user_option(command, required=name == "forget")
        if name in ("list", "search"):
            command.add_argument("--json", action="store_true", help="print JSON Lines")
        command.set_defaults(run=run)
        return command

    listing = action("list", _list, "a user's memories, the latest first")
    listing.add_argument("--limit", type=within(int, 1), metavar="N", help="default: all")
    search = action("search", _search, "the memories that best match a query")
    search.add_argument("query", metavar="QUERY")
    search.add_argument(
        "--limit", "-k", type=within(int, 1), default=10, metavar="N", help="default: 10"
    )
    action("add", _add, "remember something that the user says").add_argument(
        "text", metavar="TEXT"
    )
    edit = action("edit", _edit, "give a memory another text")
    edit.add_argument("id", type=int, metavar="ID")
    edit.add_argument("text", metavar="TEXT")
    action("delete", _delete, "erase one memory").add_argument("id", type=int, metavar="ID")
    action("forget", _forget, "erase all that is stored for a user")
    action("users", _users, "the names of the store's users")
    importing = action("import", _import, "remember a transcript, or restore an export")
    importing.add_argument("file", type=Path, metavar="FILE")
    importing.add_argument("--speaker", metavar="NAME", help="the speaker who is the user")
    add_date_order(importing)
    export = action("export", _export, "write a user's whole memory as JSON Lines")
    export.add_argument("file", type=Path, nargs="?", metavar="FILE", help="default: print it")


def _open(options: Options, *, create: bool = False) -> Memory:
    if not create and (path := file_of(options.store)) and not path.exists():
        raise StoreError(f"there is no store at {path}")
    return Memory(
        options.store,
        namespace=options.namespace,
        summarizer=options.summarizer,
        judge=options.judge,
        background=False,
    )


def _list(options: Options) -> None:
    with _open(options) as memory:
        _print(memory.list(user=options.user, limit=options.limit), options.json)


def _search(options: Options) -> None:
    with _open(options) as memory:
        _print(memory.search(options.query, user=options.user, k=options.limit), options.json)


def _add(options: Options) -> None:
    with _open(options, create=True) as memory:
        memory.add([Turn(options.user, options.text)], user=options.user)
        _summarize(memory, options.user)


def _edit(options: Options) -> None:
    with _open(options) as memory:
        memory.edit(options.id, options.text, user=options.user)
        _summarize(memory, options.user)


def _delete(options: Options) -> None:
    with _open(options) as memory:
        memory.delete(options.id, user=options.user)


def _forget(options: Options) -> None:
    with _open(options) as memory:
        _check_known(memory, options.user)
        memory.forget(user=options.user)


def _users(options: Options) -> None:
    with _open(options) as memory:
        for name in memory.users():
            print(printable(one_line(name)))


def _import(options: Options) -> None:
    user = options.user
    read = read_import(
        options.file, user=user, speaker=options.speaker, day_first=options.day_first
    )
    if not read.is_export and not any(stored.own for stored in read.turns):
        print(f"gieok: give --speaker if {user!r} is one of {read.speakers}", file=sys.stderr)
    with _open(options, create=True) as memory:
        with _bar(desc="storing", total=len(read.turns)) as bar:
            added = read.into(memory, bar.update)
        _summarize(memory, user, delay=0)
    print(f"Added {added:,} of {len(read.turns):,} turns.")


def _export(options: Options) -> None:
    with _open(options) as memory:
        _check_known(memory, options.user)
        lines = list(export_lines(memory, user=options.user))
    if options.file is None:
        sys.stdout.writelines(lines)
        return
    if options.file.exists():
        raise InputError(f"{options.file} exists already: delete it, or name another file")
    private = partial(os.open, mode=0o600)
    with open(options.file, "x", encoding="utf-8", opener=private) as file:
        file.writelines(lines)


def _summarize(memory: Memory, user: str, delay: float = 3) -> None:
    if total := memory.unsummarized(user=user):
        with _bar(desc="summarizing", total=total, delay=delay) as bar:
            memory.summarize(user=user, on_progress=bar.update)


def _check_known(memory: Memory, user: str) -> None:
    if user not in memory.users():
        raise InputError(f"the store has no user {user!r}: see `gieok memory users`")


def _print(hits: Sequence[Hit], as_json: bool) -> None:
    for hit in hits:
        if as_json:
            print(json.dumps(asdict(hit) | {"time": hit.time.isoformat()}, ensure_ascii=False))
            continue
        note = f" (replaced by {hit.replaced_by})" if hit.replaced_by else ""
        said = printable(one_line(f"{hit.speaker}: {hit.text}"))
        print(f"{hit.id:>6}  {hit.time:%Y-%m-%d %H:%M}  {hit.kind:<7}  {said}{note}")
