"""The tables, and what the store needs of a database. Every query runs on both databases."""

from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from typing import Any, Protocol

from gieok.summarizer.errors import StoreError

# Migration n brings a store to format n. Add to the end, and never edit one that was released.
# No id is ever reused, so an index or a summary that is still on its way cannot be taken for that
# of a user who came after a forgotten one.
_MIGRATIONS = (
    """
    CREATE TABLE users (
        id {id},
        namespace TEXT NOT NULL,
        name TEXT NOT NULL,
        conversation INTEGER NOT NULL DEFAULT 1,
        UNIQUE (namespace, name)
    );
    CREATE TABLE turns (
        seq {id},
        "user" BIGINT NOT NULL REFERENCES users ON DELETE CASCADE,
        id TEXT NOT NULL,
        speaker TEXT NOT NULL,
        text TEXT NOT NULL,
        time TEXT NOT NULL,
        conversation INTEGER,
        reply TEXT,
        summarized INTEGER NOT NULL DEFAULT 0,
        UNIQUE ("user", id)
    );
    CREATE INDEX turns_in_order ON turns ("user", seq);
    CREATE INDEX turns_by_conversation ON turns ("user", conversation, seq);
    CREATE INDEX turns_to_summarize ON turns (seq) WHERE summarized = 0;
    CREATE TABLE memories (
        id {id},
        "user" BIGINT NOT NULL REFERENCES users ON DELETE CASCADE,
        turn BIGINT NOT NULL REFERENCES turns ON DELETE CASCADE,
        kind TEXT NOT NULL CHECK (kind IN ('turn', 'summary')),
        text TEXT NOT NULL,
        embedder TEXT NOT NULL,
        vector {blob} NOT NULL
    );
    CREATE INDEX memories_in_order ON memories ("user", id);
    CREATE INDEX memories_by_turn ON memories (turn)
    """,
    """
    DROP INDEX turns_to_summarize;
    ALTER TABLE users ADD edition INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE turns RENAME "user" TO user_id;
    ALTER TABLE turns RENAME summarized TO stage;
    ALTER TABLE turns ADD own INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE turns ADD edited INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE memories RENAME "user" TO user_id;
    ALTER TABLE memories ADD key BIGINT NOT NULL DEFAULT 0;
    ALTER TABLE memories ADD terms TEXT NOT NULL DEFAULT '';
    ALTER TABLE memories ADD tells INTEGER NOT NULL DEFAULT 1;
    ALTER TABLE memories ADD meant_day INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE memories ADD replaced_by BIGINT REFERENCES memories ON DELETE SET NULL;
    UPDATE turns SET own = 1
        WHERE lower(speaker) IN ('user', (SELECT lower(name) FROM users WHERE id = user_id));
    UPDATE memories SET key = -id;
    CREATE INDEX turns_pending ON turns (user_id, stage, seq) WHERE stage < 2;
    CREATE INDEX memories_by_key ON memories (user_id, key);
    CREATE INDEX memories_replaced ON memories (replaced_by) WHERE replaced_by IS NOT NULL
    """,
)
FORMAT = len(_MIGRATIONS)


class Sql(Protocol):
    """A connection that takes `?` for a parameter, and gives rows as tuples."""

    def execute(self, query: str, parameters: Sequence[Any] = ..., /) -> Any: ...

    def executemany(self, query: str, rows: Iterable[Sequence[Any]], /) -> Any: ...


class Database(Protocol):
    """Threads may share one. Every failure becomes a StoreError."""

    def transaction(self, *, write: bool = False) -> AbstractContextManager[Sql]: ...

    def wipe(self) -> None:
        """Clear deleted rows out of the files, as far as the database allows."""

    def close(self) -> None: ...


def is_current(version: int, store: object) -> bool:
    if version > FORMAT:
        raise StoreError(f"{store} is a store of a newer gieok (format {version}): upgrade")
    return version == FORMAT


def migrate(sql: Sql, version: int, *, id: str, blob: str) -> None:
    for migration in _MIGRATIONS[version:]:
        for statement in migration.format(id=id, blob=blob).split(";"):
            sql.execute(statement)
