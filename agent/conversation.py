"""The earlier exchanges that a reply may see."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from gieok.agent.limits import MESSAGE_CHARS, check_text
from gieok.agent.memory.records import Edition, Exchange
from gieok.agent.memory.storage.conversations import Conversations
from gieok.summarizer.errors import InputError

History = Sequence[tuple[str, str]]
_STRIDE = 3
_STORED_TO_MATCH = 32


@dataclass(frozen=True)
class View:
    exchanges: Sequence[Exchange]
    is_whole: bool  # whether it reaches back to the conversation's start
    edition: Edition = Edition(0, 0)  # noqa: RUF009


def stored_view(conversations: Conversations, user: str, id: str | None, fewest: int) -> View:
    """Without the exchange `id`, where that is being answered again."""
    exchanges, count, edition = conversations.latest(user, partial(_in_view, fewest=fewest))
    return View([said for said in exchanges if said.id != id], len(exchanges) == count, edition)


def given_view(
    conversations: Conversations, user: str | None, history: History, fewest: int
) -> View:
    """The caller's own history. Its messages get the ids that they were stored under, if any."""
    stored: list[Exchange] = []
    edition = View.edition
    if user is not None:
        stored, _, edition = conversations.latest(user, lambda _: _STORED_TO_MATCH)
    ids = {said.message.strip(): said.id for said in stored}
    try:
        count = _in_view(len(history), fewest)
        pairs = [(message, reply) for message, reply in history[len(history) - count :]]
    except (TypeError, ValueError) as error:
        raise InputError("the history must be a list of (message, reply) pairs") from error
    cut = [(_cut(message), _cut(reply)) for message, reply in pairs]
    exchanges = [Exchange(ids.get(message, ""), message, reply) for message, reply in cut]
    return View(exchanges, count == len(history), edition)


def _cut(text: str) -> str:
    """No prompt holds the middle of a longer one."""
    if isinstance(text, str) and len(text := text.strip()) > MESSAGE_CHARS:
        text = text[: MESSAGE_CHARS // 2] + text[-MESSAGE_CHARS // 2 :]
    return check_text(text, "a text of the history", MESSAGE_CHARS)


def _in_view(count: int, fewest: int) -> int:
    """The oldest leave several at a time, so that most turns start as the one before did."""
    return count if count < fewest else fewest + (count - fewest) % _STRIDE
