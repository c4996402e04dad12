"""A model behind an OpenAI-compatible server."""

import json
import os
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from typing import Any

import httpx

from gieok.agent.model.decoding import Decoding
from gieok.agent.model.instruct.messages import LONGEST_REPLY, MessageBuilder
from gieok.agent.model.prompt import Context
from gieok.agent.model.replier import ENDPOINT_TIMEOUT, ENDPOINT_WINDOW, Outcome, Writing
from gieok.summarizer.errors import EndpointError, InputError, first_line
from gieok.summarizer.text import one_line

_SECONDS_TO_CONNECT = 10.0
_LONGEST_CAUSE = 300


class Endpoint:
    decoding = Decoding()

    def __init__(
        self,
        url: str,
        model: str | None = None,
        *,
        key: str | None = None,
        timeout: float = ENDPOINT_TIMEOUT,
        window: int = ENDPOINT_WINDOW,
    ) -> None:
        """`timeout` is the longest silence, in seconds. `window` is the model's, in tokens."""
        address = _base_url(url)
        self._shown = address.copy_with(userinfo=b"", query=None)
        self._timeout, self.prompts = timeout, MessageBuilder(window)
        key = (key or os.environ.get("GIEOK_ENDPOINT_KEY", "")).strip()
        if not (key.isascii() and key.isprintable()):
            raise InputError("the endpoint's key holds a character that no header can")
        self._client = httpx.Client(
            base_url=address,
            headers={"Authorization": f"Bearer {key}"} if key else None,
            timeout=httpx.Timeout(timeout, connect=min(timeout, _SECONDS_TO_CONNECT)),
            # A proxy would read what is sent in the clear, even to this machine.
            trust_env=address.scheme == "https",
        )
        self.name = model or self._only_model()

    def speaks(self, message: str) -> bool:
        return True

    def stream(self, context: Context, decoding: Decoding, key: Hashable = None) -> Writing:
        request = {
            "model": self.name,
            "messages": self.prompts.messages(context),
            "max_tokens": decoding.max_tokens or LONGEST_REPLY,
            "stream": True,
            "stream_options": {"include_usage": True},
        } | ({} if decoding.temperature is None else {"temperature": decoding.temperature})
        usage: dict[str, int] = {}
        reason, has_begun = None, False
        with (
            self._reporting(),
            self._client.stream("POST", "chat/completions", json=request) as got,
        ):
            for chunk in _chunks(_checked(got)):
                usage = chunk.get("usage") or usage
                [choice] = chunk.get("choices") or [{}]
                reason = choice.get("finish_reason") or reason
                piece = (choice.get("delta") or {}).get("content") or ""
                piece = piece if has_begun else piece.lstrip()
                has_begun = has_begun or bool(piece)
                yield piece.encode(errors="replace").decode()
            if reason is None or not has_begun:
                raise ValueError(
                    f"its reply was empty ({reason})" if reason else "its reply broke off"
                )
        counts = (usage.get(f"{part}_tokens", 0) for part in ("prompt", "completion"))
        return Outcome((), next(counts), next(counts), cut_short=reason == "length")

    def forget(self, key: Hashable) -> None:
        pass

    def _only_model(self) -> str:
        with self._reporting():
            names = [str(one["id"]) for one in _checked(self._client.get("models")).json()["data"]]
        if len(names) != 1:
            listed = ", ".join(names)[:_LONGEST_CAUSE] or "none"
            raise EndpointError(f"name a model of {self._shown} with --model: it has {listed}")
        return names[0]

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        failed = f"the endpoint {self._shown} failed"
        try:
            yield
        except httpx.TimeoutException as error:
            raise EndpointError(f"{failed}: it was silent for {self._timeout:g} s") from error
        except (LookupError, TypeError, AttributeError, json.JSONDecodeError) as error:
            raise EndpointError(f"{failed}: its answer is not in OpenAI's format") from error
        except (httpx.HTTPError, ValueError) as error:
            raise EndpointError(f"{failed}: {first_line(error)[:_LONGEST_CAUSE]}") from error


def _base_url(url: str) -> httpx.URL:
    wrong = InputError("the endpoint must be a URL such as http://127.0.0.1:8080/v1")
    try:
        address = httpx.URL(url)
    except httpx.InvalidURL as error:
        raise wrong from error
    if address.scheme not in ("http", "https") or not address.host:
        raise wrong
    return address.copy_with(
        path=address.path.rstrip("/").removesuffix("/chat/completions") or "/v1"
    )


def _checked(response: httpx.Response) -> httpx.Response:
    if not response.is_success:
        response.read()
        raise ValueError(f"status {response.status_code}, {one_line(response.text)}")
    return response


def _chunks(response: httpx.Response) -> Iterator[dict[str, Any]]:
    # `iter_lines` would also split at U+2028, which JSON may hold as it is.
    rest = b""
    for received in response.iter_bytes():
        *lines, rest = (rest + received).split(b"\n")
        for data in (line[len("data:") :].strip() for line in lines if line.startswith(b"data:")):
            if data == b"[DONE]":
                return
            if error := (chunk := json.loads(data)).get("error"):
                raise ValueError(error.get("message") if isinstance(error, dict) else error)
            yield chunk
