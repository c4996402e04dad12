"""One namespace of a database, and its users. The modules beside this one hold the queries."""

import re
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

from gieok.agent.memory.records import Edition
from gieok.agent.memory.storage.schema import Database, Sql
from gieok.agent.memory.storage.sqlite import Sqlite
from gieok.summarizer.errors import InputError, StoreError
from gieok.summarizer.turn import Turn

TURN_COLUMNS = "speaker, turns.text, time, turns.id"
_PARAMETERS_AT_ONCE = 500


class Store:
    def __init__(self, place: str | Path, namespace: str) -> None:
        self.database = _open(place)
        self.namespace = namespace

    def reading(self) -> AbstractContextManager[Sql]:
        return self.database.transaction()

    def edition(self, sql: Sql, user: str) -> Edition:
        """An unknown user's has the id 0, which no row belongs to."""
        query = "SELECT id, edition FROM users WHERE namespace = ? AND name = ?"
        return Edition(*sql.execute(query, (self.namespace, user)).fetchone() or (0, 0))

    @contextmanager
    def writing(self, user: str, *, create: bool = False) -> Iterator[tuple[Sql, Edition]]:
        """One user's writers take turns, so their rows are committed in the order of their ids."""
        lock = "UPDATE users SET edition = edition WHERE namespace = ? AND name = ?"
        if create:
            lock = (
                "INSERT INTO users (namespace, name) VALUES (?, ?) "
                "ON CONFLICT (namespace, name) DO UPDATE SET edition = users.edition"
            )
        with self.database.transaction(write=True) as sql:
            sql.execute(lock, (self.namespace, user))
            yield sql, self.edition(sql, user)

    def users(self) -> list[str]:
        with self.reading() as sql:
            rows = sql.execute("SELECT name FROM users WHERE namespace = ?", (self.namespace,))
            return sorted(name for [name] in rows)


def raise_edition(sql: Sql, user_id: int) -> None:
    sql.execute("UPDATE users SET edition = edition + 1 WHERE id = ?", (user_id,))


def rows_in(sql: Sql, query: str, first: object, values: Sequence[object]) -> Iterator[Any]:
    """Run a query that has one parameter, and then an `IN ({})` for any number of values."""
    for start in range(0, len(values), _PARAMETERS_AT_ONCE):
        some = values[start : start + _PARAMETERS_AT_ONCE]
        yield from sql.execute(query.format(",".join("?" * len(some))), (first, *some)).fetchall()


def turn_of(speaker: str, text: str, time: str, id: str) -> Turn:
    return Turn(speaker, text, datetime.fromisoformat(time), id)


def file_of(place: str | Path) -> Path | None:
    """None for a PostgreSQL URL."""
    if not isinstance(place, str | Path):
        raise InputError(f"the store must be a path or a URL, not {type(place).__name__}")
    if str(place).startswith(("postgresql://", "postgres://")):
        return None
    # A Path turns "//" into "/", and the URL with its password would become a folder's name.
    if re.match(r"[a-z][\w+]+:/", str(place), re.IGNORECASE):
        raise InputError("the store must be a file's path, or a str that starts with postgresql://")
    return Path(place).expanduser()


def _open(place: str | Path) -> Database:
    if path := file_of(place):
        return Sqlite(path)
    try:
        from gieok.agent.memory.storage.postgres import Postgres
    except ImportError as error:
        raise StoreError("a PostgreSQL store needs an extra: pip install '.[postgres]'") from error
    return Postgres(str(place))
