"""Let threads that each take many small steps take them together."""

import threading
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import Future
from typing import Generic, TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")
_SECONDS_TO_WAIT = 0.02  # for a member of the last batch, whose caller may never come back


class Batcher(Generic[Job, Result]):
    """The oldest jobs run first, so none starves.

    One thread does all the work, as the allocator keeps what each thread has freed for that thread.
    """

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
            if not self._is_running:
                threading.Thread(target=self._work_off, name="gieok-passes", daemon=False).start()
                self._is_running = True
        return result.result()

    def leave(self, member: Hashable) -> None:
        """The next batch need not wait for this member."""
        with self._changed:
            self._expected.discard(member)
            self._changed.notify()

    def _work_off(self) -> None:
        while batch := self._next_batch():
            try:
                outcomes = self._work([job for _, job, _ in batch])
            except BaseException as error:
                for *_, future in batch:
                    future.set_exception(error)
            else:
                for (*_, future), outcome in zip(batch, outcomes, strict=True):
                    future.set_result(outcome)

    def _next_batch(self) -> list[tuple[Hashable, Job, Future[Result]]]:
        with self._changed:
            self._changed.wait_for(
                lambda: len(self._queue) >= (self._most if self._expected else 1), _SECONDS_TO_WAIT
            )
            batch, self._queue = self._queue[: self._most], self._queue[self._most :]
            self._expected, self._is_running = {member for member, *_ in batch}, bool(batch)
            return batch
