"""A thread that works through a backlog, and gives way to work that someone is waiting for."""

import atexit
import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_log = logging.getLogger("gieok")


class _StoppedError(Exception):
    pass


class Background:
    def __init__(self, work: Callable[[Callable[[], None]], None]) -> None:
        """`work(checkpoint)` clears the backlog, and calls `checkpoint()` as often as it can."""
        self._work = work
        self._changed = threading.Condition()
        self._running = self._woken = self._stopped = False
        self._pauses = 0

    def wake(self) -> None:
        with self._changed:
            self._woken = True
            if not self._running and not self._stopped:
                self._running = True
                atexit.register(self._stop_and_wait)
                threading.Thread(target=self._run, name="gieok-summaries", daemon=True).start()

    @contextmanager
    def paused(self) -> Iterator[None]:
        with self._changed:
            self._pauses += 1
        try:
            yield
        finally:
            with self._changed:
                self._pauses -= 1
                self._changed.notify_all()

    def stop(self) -> None:
        """Return at once. The work ends at its next checkpoint."""
        with self._changed:
            self._stopped = True
            self._changed.notify_all()

    def _stop_and_wait(self) -> None:
        # A thread that is inside torch when the interpreter exits aborts the process.
        self.stop()
        with self._changed:
            self._changed.wait_for(lambda: not self._running)

    def _checkpoint(self) -> None:
        with self._changed:
            self._changed.wait_for(lambda: self._stopped or not self._pauses)
            if self._stopped:
                raise _StoppedError

    def _run(self) -> None:
        while self._take_wake_up():
            try:
                self._checkpoint()
                self._work(self._checkpoint)
            except Exception as error:
                if not self._stopped:
                    _log.warning("summaries are put off, and no turn is lost: %s", error)

    def _take_wake_up(self) -> bool:
        with self._changed:
            self._running, self._woken = self._woken and not self._stopped, False
            if not self._running:
                atexit.unregister(self._stop_and_wait)
                self._changed.notify_all()
            return self._running
