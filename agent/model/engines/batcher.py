"""Let threads that each take many small steps take them together."""

import threading
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import Future
from typing import Generic, TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")
_SECONDS_TO_WAIT = 0.01  # for a member of the last batch, whose caller may never come back


class Batcher(Generic[Job, Result]):
    """Whichever caller finds no batch running runs the oldest jobs, so none starves."""

    def __init__(self, work: Callable[[Sequence[Job]], Sequence[Result]], most: int) -> None:
        self._work, self._most = work, most
        self._changed = threading.Condition()
        self._queue: list[tuple[Hashable, Job, Future[Result]]] = []
        self._expected: set[Hashable] = set()
        self._is_running = False

    def run(self, member: Hashable, job: Job) -> Result:
        result: Future[Result] = Future()
        with self._changed:
            self._queue.append((member, job, result))
        self.leave(member)
        while batch := self._next_batch(result):
            try:
                outcomes = self._work([job for _, job, _ in batch])
                for (*_, future), outcome in zip(batch, outcomes, strict=True):
                    future.set_result(outcome)
            except BaseException as error:
                for *_, future in batch:
                    future.set_exception(error)
            finally:
                with self._changed:
                    self._is_running = False
                    self._changed.notify_all()
        return result.result()

    def leave(self, member: Hashable) -> None:
        """The next batch need not wait for this member."""
        with self._changed:
            self._expected.discard(member)
            if not self._expected:
                self._changed.notify_all()

    def _next_batch(self, own: Future[Result]) -> list[tuple[Hashable, Job, Future[Result]]]:
        with self._changed:
            while not own.done():
                if self._is_running:
                    self._changed.wait()
                elif self._expected and len(self._queue) < self._most:
                    if not self._changed.wait(_SECONDS_TO_WAIT) and not self._is_running:
                        self._expected.clear()
                else:
                    batch, self._queue = self._queue[: self._most], self._queue[self._most :]
                    self._expected, self._is_running = {member for member, *_ in batch}, True
                    return batch
            return []
