"""The store's SQLite file: opening it safely, migrating it, and transactions."""

import os
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from gieok.summarizer.errors import StoreError

_APPLICATION_ID = 0x67696F6B  # "giok"
_SMALLEST_DATABASE = 512
_BUSY_SECONDS = 30
# Migration n brings a store to format n. Add to the end, and never edit one that was released.
# Ids are AUTOINCREMENT so that none is reused: an index or a summary that is still on its way
# cannot be taken for that of a user who came after a forgotten one.
_MIGRATIONS = (
    """
    CREATE TABLE users (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        namespace TEXT NOT NULL,
        name TEXT NOT NULL,
        conversation INTEGER NOT NULL DEFAULT 1,
        UNIQUE (namespace, name)
    );
    CREATE TABLE turns (
        seq INTEGER PRIMARY KEY AUTOINCREMENT,
        user INTEGER NOT NULL REFERENCES users ON DELETE CASCADE,
        id TEXT NOT NULL,
        speaker TEXT NOT NULL,
        text TEXT NOT NULL,
        time TEXT NOT NULL,
        conversation INTEGER,
        reply TEXT,
        summarized INTEGER NOT NULL DEFAULT 0,
        UNIQUE (user, id)
    );
    CREATE INDEX turns_in_order ON turns (user, seq);
    CREATE INDEX turns_by_conversation ON turns (user, conversation, seq);
    CREATE INDEX turns_to_summarize ON turns (seq) WHERE NOT summarized;
    CREATE TABLE memories (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        user INTEGER NOT NULL REFERENCES users ON DELETE CASCADE,
        turn INTEGER NOT NULL REFERENCES turns ON DELETE CASCADE,
        kind TEXT NOT NULL CHECK (kind IN ('turn', 'summary')),
        text TEXT NOT NULL,
        embedder TEXT NOT NULL,
        vector BLOB NOT NULL
    );
    CREATE INDEX memories_in_order ON memories (user, id);
    CREATE INDEX memories_by_turn ON memories (turn)
    """,
)


class Database:
    """One connection that threads take in turn. Every failure becomes a StoreError."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = threading.RLock()
        with self._reporting():
            path.parent.mkdir(parents=True, exist_ok=True)
            with suppress(FileExistsError):
                # SQLite gives its side files the same permissions.
                os.close(os.open(path, os.O_CREAT | os.O_EXCL, 0o600))
            # SQLite would take a one-byte file for an empty database, and overwrite it.
            if not path.is_file() or 0 < path.stat().st_size < _SMALLEST_DATABASE:
                raise self._not_a_store()
            self._connection = sqlite3.connect(
                path.absolute(), _BUSY_SECONDS, isolation_level=None, check_same_thread=False
            )
            self._connection.row_factory = sqlite3.Row
            try:
                self._prepare()
            except BaseException:
                self._connection.close()
                raise

    @contextmanager
    def transaction(self, *, write: bool = False) -> Iterator[sqlite3.Connection]:
        with self._lock, self._reporting(), self._connection:
            self._connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            yield self._connection

    def wipe_log(self) -> None:
        """Deleted rows stay in the write-ahead log until it is emptied."""
        with self._lock, self._reporting():
            if self._connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                raise StoreError(f"{self._path} is held open by a long read: its log is not wiped")

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    def _prepare(self) -> None:
        for pragma in ("foreign_keys = ON", "secure_delete = ON", "synchronous = FULL"):
            self._connection.execute(f"PRAGMA {pragma}")
        with self.transaction():
            is_current = self._format() == len(_MIGRATIONS)
        if not is_current:
            with self.transaction(write=True) as sql:
                for migration in _MIGRATIONS[self._format() :]:
                    for statement in migration.split(";"):
                        sql.execute(statement)
                sql.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
                sql.execute(f"PRAGMA user_version = {len(_MIGRATIONS)}")
        deadline = time.monotonic() + _BUSY_SECONDS
        while True:
            # The switch to WAL does not wait for other connections, as other statements do.
            try:
                self._connection.execute("PRAGMA journal_mode = WAL")
                return
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise
                time.sleep(0.02)

    def _format(self) -> int:
        application, version, tables = self._connection.execute(
            "SELECT *, (SELECT count(*) FROM sqlite_master) "
            "FROM pragma_application_id, pragma_user_version"
        ).fetchone()
        if application != _APPLICATION_ID and (application or version or tables):
            raise self._not_a_store()
        if version > len(_MIGRATIONS):
            raise StoreError(
                f"{self._path} is a store of a newer gieok (format {version}): upgrade"
            )
        return int(version)

    def _not_a_store(self) -> StoreError:
        return StoreError(f"{self._path} is not a gieok store, and was left as it is")

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_NOTADB:
                raise self._not_a_store() from error
            raise StoreError(f"cannot use the store {self._path}: {error}") from error
