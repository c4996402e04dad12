"""A thread that works through a backlog, and gives way to work that someone is waiting for."""

import atexit
import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_log = logging.getLogger("gieok")
_SECONDS_OF_QUIET = 0.2  # a streamed reply pauses the work anew for each piece


class _InterruptedError(Exception):
    pass


class Background:
    def __init__(self, step: Callable[[str, Callable[[], None]], bool]) -> None:
        """`step(user, checkpoint)` does some of a user's backlog, and says whether there was any.

        It calls `checkpoint()` as often as it can, which raises to end the step. Users take turns.
        """
        self._step = step
        self._changed = threading.Condition()
        self._waiting: dict[str, None] = {}
        self._running = self._stopped = False
        self._pauses = 0
        self._resume_at = 0.0

    def wake(self, user: str) -> None:
        with self._changed:
            if self._stopped:
                return
            self._waiting[user] = None
            if not self._running:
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
                self._resume_at = time.monotonic() + _SECONDS_OF_QUIET
                self._changed.notify_all()

    def stop(self) -> None:
        """Return at once. The work ends at its next checkpoint."""
        with self._changed:
            self._stopped = True
            self._changed.notify_all()

    def _stop_and_wait(self) -> None:
        # A thread that is inside a model when the interpreter exits aborts the process.
        self.stop()
        with self._changed:
            self._changed.wait_for(lambda: not self._running)

    def _checkpoint(self) -> None:
        # To wait here instead would keep the model from the work that is waited for.
        if self._stopped or self._pauses:
            raise _InterruptedError

    def _run(self) -> None:
        while (user := self._next_user()) is not None:
            try:
                if self._step(user, self._checkpoint):
                    self.wake(user)
            except _InterruptedError:
                self.wake(user)
            except Exception as error:
                if not self._stopped:
                    _log.warning("summaries are put off, and no turn is lost: %s", error)

    def _next_user(self) -> str | None:
        with self._changed:
            while not self._stopped and (self._pauses or time.monotonic() < self._resume_at):
                self._changed.wait(None if self._pauses else self._resume_at - time.monotonic())
            if self._waiting and not self._stopped:
                user = next(iter(self._waiting))
                del self._waiting[user]
                return user
            self._running = False
            atexit.unregister(self._stop_and_wait)
            self._changed.notify_all()
            return None
