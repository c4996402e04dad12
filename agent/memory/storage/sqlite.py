"""A store in one SQLite file."""

import os
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from gieok.agent.memory.storage.schema import FORMAT, Sql, is_current, migrate
from gieok.summarizer.errors import StoreError

_APPLICATION_ID = 0x67696F6B  # "giok"
_SMALLEST_DATABASE = 512
_BUSY_SECONDS = 30
_CANNOT_SHARE = sqlite3.SQLITE_IOERR_SHMOPEN, sqlite3.SQLITE_IOERR_SHMSIZE
_OWNER_ALONE = 0o600  # SQLite gives its side files the same


class Sqlite:
    """One connection that threads take in turn."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = threading.RLock()
        with self._reporting():
            path.parent.mkdir(parents=True, exist_ok=True)
            with suppress(FileExistsError):
                os.close(os.open(path, os.O_CREAT | os.O_EXCL, _OWNER_ALONE))
            # SQLite would take a one-byte file for an empty database, and overwrite it.
            if not path.is_file() or 0 < path.stat().st_size < _SMALLEST_DATABASE:
                raise self._not_a_store()
            if not path.stat().st_size:
                path.chmod(_OWNER_ALONE)
            try:
                self._open("NORMAL")
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode not in _CANNOT_SHARE:
                    raise
                # A full disk has no room for the file through which processes share the store.
                self._open("EXCLUSIVE")

    @contextmanager
    def transaction(self, *, write: bool = False) -> Iterator[Sql]:
        with self._lock, self._reporting(), self._connection:
            self._connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            yield self._connection

    def wipe(self) -> None:
        """Deleted rows stay in the log, and in the gaps of pages that they were once moved from."""
        with self._lock:
            try:
                self._empty_log()  # first, as the rest needs room
                self._connection.execute("VACUUM")
                self._empty_log()
            except sqlite3.Error as error:
                raise StoreError(
                    f"it is deleted, but traces may stay in {self._path} until the next deletion: "
                    f"{error}"
                ) from error

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    def _open(self, locking: str) -> None:
        self._connection = sqlite3.connect(
            self._path.absolute(),
            timeout=_BUSY_SECONDS,
            isolation_level=None,
            check_same_thread=False,
        )
        try:
            self._connection.execute(f"PRAGMA locking_mode = {locking}")
            self._prepare()
        except BaseException:
            self._connection.close()
            raise

    def _prepare(self) -> None:
        for pragma in ("foreign_keys = ON", "secure_delete = ON", "synchronous = FULL"):
            self._connection.execute(f"PRAGMA {pragma}")
        with self.transaction():
            version = self._format()
        if not is_current(version, self._path):
            with self.transaction(write=True) as sql:
                if not is_current(version := self._format(), self._path):
                    migrate(sql, version, id="INTEGER PRIMARY KEY AUTOINCREMENT", blob="BLOB")
                    sql.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
                    sql.execute(f"PRAGMA user_version = {FORMAT}")
        if not self._in_turn("PRAGMA journal_mode = WAL"):
            raise StoreError(f"{self._path} is locked by another program")

    def _empty_log(self) -> None:
        if not self._in_turn("PRAGMA wal_checkpoint(TRUNCATE)"):
            raise sqlite3.OperationalError("a long read holds it open")

    def _in_turn(self, pragma: str) -> bool:
        """Run a pragma that does not wait for other connections, as other statements do."""
        deadline = time.monotonic() + _BUSY_SECONDS
        while time.monotonic() < deadline:
            try:
                if self._connection.execute(pragma).fetchone()[0] != 1:  # a checkpoint's "busy"
                    return True
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                    raise
            time.sleep(0.02)
        return False

    def _format(self) -> int:
        application, version, tables = self._connection.execute(
            "SELECT *, (SELECT count(*) FROM sqlite_master) "
            "FROM pragma_application_id, pragma_user_version"
        ).fetchone()
        if application != _APPLICATION_ID and (application or version or tables):
            raise self._not_a_store()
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
            is_write = getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_IOERR_WRITE
            hint = " (is the disk failing, or the file at a quota or size limit?)" * is_write
            raise StoreError(f"cannot use the store {self._path}: {error}{hint}") from error
