"""Async twins of blocking calls."""

from collections.abc import Callable, Coroutine
from functools import partial, wraps
from typing import Any, ParamSpec, TypeVar

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def twin(call: Callable[Arguments, Result]) -> Callable[Arguments, Coroutine[Any, Any, Result]]:
    """It runs on a worker thread. Cancelled, it returns at once and the thread finishes alone."""

    @wraps(call)
    async def awaited(*arguments: Arguments.args, **options: Arguments.kwargs) -> Result:
        # asyncio's own pool has too few threads to fill a shared pass, and also resolves names.
        from anyio import to_thread

        work = partial(call, *arguments, **options)
        return await to_thread.run_sync(work, abandon_on_cancel=True)

    return awaited
