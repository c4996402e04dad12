"""The requests that are under way, and those that wait for a place."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import anyio

REPLIES_AT_ONCE = 8  # as many as share a pass


class Queue:
    """First come, first served."""

    def __init__(self, room: int) -> None:
        self._most, self._places = REPLIES_AT_ONCE + room, anyio.Semaphore(REPLIES_AT_ONCE)
        self.size = 0

    @property
    def is_full(self) -> bool:
        return self.size >= self._most

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        self.size += 1
        try:
            async with self._places:
                yield
        finally:
            self.size -= 1
