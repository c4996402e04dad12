"""Keep what the model has read of the latest conversations, for their next turns."""

import threading
from collections import OrderedDict

from gieok.agent.model.reader import TreeReader

_CONVERSATIONS_KEPT = 8  # of up to 30 MB each, for the shipped model
FEWEST_IN_VIEW = 3
_STRIDE = 3


def exchanges_in_view(count: int) -> int:
    """The oldest leave several at a time, so that most turns start as the one before did."""
    return count if count < FEWEST_IN_VIEW else FEWEST_IN_VIEW + (count - FEWEST_IN_VIEW) % _STRIDE


class Prefixes:
    def __init__(self) -> None:
        self._readers: OrderedDict[str, TreeReader] = OrderedDict()
        self._lock = threading.Lock()

    def take(self, user: str) -> TreeReader | None:
        with self._lock:
            return self._readers.pop(user, None)

    def put(self, user: str, reader: TreeReader) -> None:
        with self._lock:
            self._readers[user] = reader
            if len(self._readers) > _CONVERSATIONS_KEPT:
                self._readers.popitem(last=False)
