"""The agent's replies, and the open conversation."""

from collections.abc import Callable

from gieok.agent.limits import storable
from gieok.agent.memory.records import Edition, Exchange
from gieok.agent.memory.storage.store import Store

_OPEN = (
    "FROM turns WHERE user_id = ? AND reply IS NOT NULL "
    "AND conversation = (SELECT conversation FROM users WHERE id = ?)"
)


class Conversations:
    def __init__(self, store: Store) -> None:
        self._store = store

    def latest(self, user: str, limit: Callable[[int], int]) -> tuple[list[Exchange], int, Edition]:
        """The open conversation's latest answered messages, oldest first, and the count of all.

        `limit` says how many, given that count.
        """
        with self._store.reading() as sql:
            edition = self._store.edition(sql, user)
            own = (edition.user_id, edition.user_id)
            [count] = sql.execute(f"SELECT count(*) {_OPEN}", own).fetchone()
            query = f"SELECT id, text, reply {_OPEN} ORDER BY seq DESC LIMIT ?"
            rows = sql.execute(query, (*own, limit(count))).fetchall()
        return [Exchange(*row) for row in reversed(rows)], count, edition

    def reply_to(self, user: str, turn_id: str) -> str | None:
        with self._store.reading() as sql:
            query = "SELECT reply FROM turns WHERE user_id = ? AND id = ?"
            row = sql.execute(query, (self._store.edition(sql, user).user_id, turn_id)).fetchone()
        return row[0] if row else None

    def set_reply(
        self, user: str, turn_id: str, reply: str, written_from: Edition, *, anew: bool = False
    ) -> bool:
        """A reply that was under way during a deletion may quote it, and is not kept."""
        with self._store.writing(user) as (sql, edition):
            began_as = (written_from.user_id or edition.user_id, written_from.number)
            if is_kept := bool(edition.user_id) and edition == began_as:
                sql.execute(
                    "UPDATE turns SET reply = ? WHERE user_id = ? AND id = ? AND edited = 0"
                    + ("" if anew else " AND reply IS NULL"),
                    (storable(reply), edition.user_id, turn_id),
                )
        return is_kept

    def open_new(self, user: str) -> None:
        with self._store.writing(user) as (sql, (user_id, _)):
            sql.execute("UPDATE users SET conversation = conversation + 1 WHERE id = ?", (user_id,))
