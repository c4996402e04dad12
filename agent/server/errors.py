"""Errors in OpenAI's form."""

from collections.abc import Mapping

from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse

from gieok.summarizer.errors import EndpointError, GieokError, InputError, NotFoundError

_STATUSES = ((NotFoundError, 404), (InputError, 400), (EndpointError, 502), (GieokError, 500))
_TYPES = {401: "authentication_error", 403: "permission_error", 429: "rate_limit_error"}


class Error(BaseModel):
    message: str
    type: str
    param: str | None
    code: str | None


class Failure(BaseModel):
    error: Error


def refusal(
    status: int,
    message: str,
    code: str | None = None,
    *,
    param: str | None = None,
    headers: Mapping[str, str] | None = None,
) -> JSONResponse:
    kind = _TYPES.get(status, "invalid_request_error" if status < 500 else "server_error")
    text = message.encode(errors="replace").decode()
    failure = Failure(error=Error(message=text, type=kind, param=param, code=code))
    return JSONResponse(failure.model_dump(), status, headers)


def refusal_for(error: Exception) -> JSONResponse:
    if isinstance(error, HTTPException):
        return refusal(error.status_code, error.detail, headers=error.headers)
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        param = "" if first["type"] == "json_invalid" else ".".join(map(str, first["loc"][1:]))
        cause = first["msg"].removeprefix("Value error, ")
        what = param or "the body, a JSON object sent as application/json"
        return refusal(400, f"{what}: {cause}", param=param or None)
    for kind, status in _STATUSES:
        if isinstance(error, kind):
            return refusal(status, str(error))
    return refusal(500, "the server failed: its log has the cause")
