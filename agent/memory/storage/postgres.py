"""A store in PostgreSQL, which several machines can share."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict

from gieok.agent.memory.storage.schema import FORMAT, Sql, is_current, migrate
from gieok.summarizer.errors import StoreError, first_line

_MIGRATION_LOCK = 0x67696F6B
_CONNECT_SECONDS = 10


class Postgres:
    """One connection that threads take in turn. The tables are in the schema `gieok`."""

    def __init__(self, url: str) -> None:
        try:
            self._settings: dict[str, Any] = {"connect_timeout": _CONNECT_SECONDS}
            self._settings |= {**conninfo_to_dict(url), "client_encoding": "utf8"}
        except psycopg.Error:
            # The parser's message may quote the password.
            raise StoreError("the store's PostgreSQL URL is not well formed") from None
        self._name = f"the PostgreSQL database {self._settings.get('dbname', '')}".rstrip()
        self._lock = threading.RLock()
        self._is_closed = False
        with self._reporting():
            self._connection = self._connect()
        try:
            self._prepare()
        except BaseException:
            self._connection.close()
            raise

    @contextmanager
    def transaction(self, *, write: bool = False) -> Iterator[Sql]:
        with self._lock, self._reporting():
            # A writer locks its user's row, and must then see what the last writer committed.
            begin = "BEGIN ISOLATION LEVEL " + ("READ COMMITTED" if write else "REPEATABLE READ")
            try:
                self._connection.execute(begin)
            except psycopg.OperationalError:
                if self._is_closed:
                    raise
                # The server restarted or dropped an idle connection. Nothing was under way.
                self._connection = self._connect()
                self._connection.execute(begin)
            try:
                yield _Queries(self._connection)
            except BaseException:
                if not self._connection.closed:
                    self._connection.rollback()
                raise
            self._connection.commit()

    def wipe(self) -> None:
        """The server's files, logs and backups are beyond a client's reach."""

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            self._connection.close()

    def _connect(self) -> psycopg.Connection[Any]:
        connection = psycopg.connect(autocommit=True, **self._settings)
        connection.execute("SET search_path = gieok")
        return connection

    def _prepare(self) -> None:
        with self.transaction(write=True) as sql:
            sql.execute("SELECT pg_advisory_xact_lock(?)", (_MIGRATION_LOCK,))
            # Asked first, as a role may own the schema and yet have no right to create one.
            if not sql.execute("SELECT 1 FROM pg_namespace WHERE nspname = 'gieok'").fetchone():
                sql.execute("CREATE SCHEMA gieok")
            listed = "SELECT 1 FROM pg_tables WHERE schemaname = 'gieok' AND tablename = 'format'"
            if not sql.execute(listed).fetchone():
                sql.execute("CREATE TABLE gieok.format AS SELECT 0 AS version")
            [version] = sql.execute("SELECT version FROM gieok.format").fetchone()
            if not is_current(version, self._name):
                identity = "BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY"
                migrate(sql, version, id=identity, blob="BYTEA")
                sql.execute("UPDATE gieok.format SET version = ?", (FORMAT,))

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except psycopg.Error as error:
            raise StoreError(f"cannot use {self._name}: {first_line(error)}") from error


class _Queries:
    def __init__(self, connection: psycopg.Connection[Any]) -> None:
        self._connection = connection

    def execute(self, query: str, parameters: Sequence[Any] = ()) -> Any:
        return self._connection.execute(query.replace("?", "%s"), parameters, binary=True)

    def executemany(self, query: str, rows: Iterable[Sequence[Any]]) -> None:
        self._connection.cursor().executemany(query.replace("?", "%s"), rows)
