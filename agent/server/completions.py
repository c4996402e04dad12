"""Answer one chat request, whole or as server-sent events."""

import json
import time
import uuid
from collections.abc import AsyncIterator, Sequence
from typing import Any

import anyio
from starlette.responses import JSONResponse, Response
from starlette.types import Receive, Scope, Send

from gieok.agent.replies import AsyncReplyStream
from gieok.agent.server.errors import refusal, refusal_for
from gieok.agent.server.schema import Answer, ChatRequest, Choice, Completion, FinishReason, Usage
from gieok.agent.server.waiting import Queue
from gieok.summarizer.errors import GieokError

_EVENT_HEADERS = [
    (b"content-type", b"text/event-stream; charset=utf-8"),
    (b"cache-control", b"no-cache"),
    (b"x-accel-buffering", b"no"),
]


class CompletionResponse(Response):
    """It watches for a hang-up from the queue to the last piece, and then drops the work."""

    def __init__(
        self, request: ChatRequest, stream: AsyncReplyStream, model: str, queue: Queue
    ) -> None:
        super().__init__()
        self._request, self._stream, self._queue = request, stream, queue
        self._head: dict[str, Any] = {
            "id": f"chatcmpl-{uuid.uuid4().hex}",
            "created": int(time.time()),
            "model": model,
        }
        self._has_begun = False
        options = request.stream_options
        self._wants_usage = bool(options and options.include_usage)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async with anyio.create_task_group() as tasks:

            async def cancel_at_hang_up() -> None:
                while (await receive())["type"] != "http.disconnect":
                    pass
                tasks.cancel_scope.cancel()

            tasks.start_soon(cancel_at_hang_up)
            if response := await self._respond(send):
                await response(scope, receive, send)
            tasks.cancel_scope.cancel()

    async def _respond(self, send: Send) -> Response | None:
        if self._queue.is_full:
            wait = {"Retry-After": "5"}
            return refusal(
                429, "too many requests are waiting", "rate_limit_exceeded", headers=wait
            )
        try:
            async with self._queue.turn(), self._stream:
                if not self._request.stream:
                    return self._whole("".join([piece async for piece in self._pieces()]))
                async for piece in self._pieces():
                    await self._delta(send, {"content": piece})
        except GieokError as error:
            if not self._has_begun:
                return refusal_for(error)
            await _event(send, bytes(refusal_for(error).body), is_last=True)
            return None
        await self._delta(send, {}, self._reason())
        if self._wants_usage:
            await self._chunk(send, choices=[], usage=self._usage().model_dump())
        await _event(send, b"[DONE]", is_last=True)
        return None

    async def _pieces(self) -> AsyncIterator[str]:
        stops, held = [stop for stop in self._request.stop if stop], ""
        async for piece in self._stream:
            sure, rest = split_at_stop(held + piece, stops)
            if sure:
                yield sure
            if rest is None:
                return
            held = rest
        if held:
            yield held

    def _whole(self, text: str) -> Response:
        choice = Choice(message=Answer(content=text), finish_reason=self._reason())
        completion = Completion(**self._head, choices=[choice], usage=self._usage())
        return JSONResponse(completion.model_dump())

    async def _delta(
        self, send: Send, delta: dict[str, str], reason: FinishReason | None = None
    ) -> None:
        if not self._has_begun:  # not before, so that an early failure gets its own status
            self._has_begun = True
            await send({"type": "http.response.start", "status": 200, "headers": _EVENT_HEADERS})
            await self._delta(send, {"role": "assistant", "content": ""})
        choice = {"index": 0, "delta": delta, "logprobs": None, "finish_reason": reason}
        await self._chunk(send, choices=[choice], **{"usage": None} if self._wants_usage else {})

    async def _chunk(self, send: Send, **fields: object) -> None:
        chunk = self._head | {"object": "chat.completion.chunk"} | fields
        await _event(send, json.dumps(chunk).encode())

    def _reason(self) -> FinishReason:
        return "length" if self._stream.reply.outcome.cut_short else "stop"

    def _usage(self) -> Usage:
        outcome = self._stream.reply.outcome
        read, written = outcome.prompt_tokens, outcome.reply_tokens
        return Usage(prompt_tokens=read, completion_tokens=written, total_tokens=read + written)


def split_at_stop(text: str, stops: Sequence[str]) -> tuple[str, str | None]:
    """What comes before any stop, and the end that may yet become one: None once one is found."""
    if found := [text.index(stop) for stop in stops if stop in text]:
        return text[: min(found)], None
    held = (start for start in range(len(text)) if any(s.startswith(text[start:]) for s in stops))
    start = next(held, len(text))
    return text[:start], text[start:]


async def _event(send: Send, data: bytes, *, is_last: bool = False) -> None:
    await send(
        {"type": "http.response.body", "body": b"data: %b\n\n" % data, "more_body": not is_last}
    )
