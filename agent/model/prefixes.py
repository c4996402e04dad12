"""Keep what the model has read of the latest conversations, for their next turns."""

import threading
from collections import OrderedDict
from collections.abc import Hashable

from gieok.agent.model.reader import TreeReader

_CONVERSATIONS_KEPT = 8  # of up to 30 MB each, for the shipped model


class Prefixes:
    def __init__(self) -> None:
        self._readers: OrderedDict[Hashable, TreeReader] = OrderedDict()
        self._lock = threading.RLock()  # a reply that is collected as garbage may take it too

    def take(self, key: Hashable) -> TreeReader | None:
        with self._lock:
            return self._readers.pop(key, None)

    def put(self, key: Hashable, reader: TreeReader) -> None:
        with self._lock:
            self._readers[key] = reader
            if len(self._readers) > _CONVERSATIONS_KEPT:
                self._readers.popitem(last=False)
