"""The server's routes."""

import time
from functools import partial
from importlib.metadata import version
from pathlib import Path

from fastapi import Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.security import HTTPBearer
from fastapi_offline import FastAPIOffline
from starlette.exceptions import HTTPException

from gieok.agent.agent import Agent
from gieok.agent.replies import AsyncReplyStream
from gieok.agent.server.completions import CompletionResponse
from gieok.agent.server.errors import Failure, refusal_for
from gieok.agent.server.guard import DOCS_FILES, Guard
from gieok.agent.server.memories import memory_routes
from gieok.agent.server.messages import start_reply
from gieok.agent.server.schema import ChatRequest, Completion, Model, Models
from gieok.agent.server.waiting import Queue
from gieok.summarizer.errors import GieokError


def build_app(agent: Agent, *, key: str, user: str | None, queue: int) -> FastAPI:
    """`user` stands for requests that name none."""
    # The usual docs page runs a script from another host, which could read the memories.
    app = FastAPIOffline(
        title="gieok",
        version=version("gieok"),
        redoc_url=None,
        static_url=DOCS_FILES,
        swagger_ui_parameters={"validatorUrl": None},
        responses={"4XX": {"model": Failure}, "5XX": {"model": Failure}},
        dependencies=[Depends(HTTPBearer(auto_error=False))] if key else [],
        # "DELETE /v1/memories/" with its id left out must not become "forget the user".
        redirect_slashes=False,
    )
    app.add_middleware(Guard, key=key)
    for kind in (GieokError, HTTPException, RequestValidationError, Exception):
        app.add_exception_handler(kind, _refused)
    waiting, name = Queue(queue), agent.model.name
    model = Model(id=Path(name).name if Path(name).is_dir() else name, created=int(time.time()))

    @app.post("/v1/chat/completions", response_model=Completion, tags=["chat"])
    async def create_chat_completion(request: ChatRequest) -> Response:
        """With `stream`, the answer is a series of `chat.completion.chunk` events."""
        stream = AsyncReplyStream(partial(start_reply, agent, request, request.user or user))
        return CompletionResponse(request, stream, model.id, waiting)

    @app.get("/v1/models", tags=["chat"])
    async def list_models() -> Models:
        return Models(data=[model])

    @app.get("/v1/models/{id:path}", tags=["chat"])
    async def retrieve_model(id: str) -> Model:
        if id != model.id:
            raise HTTPException(404, f"this server's model is {model.id!r}")
        return model

    @app.get("/health", tags=["health"])
    async def health() -> dict[str, str | int]:
        """`requests` counts those under way and those that wait."""
        return {"status": "ok", "requests": waiting.size}

    app.include_router(memory_routes(agent.memory, user))
    return app


async def _refused(_: Request, error: Exception) -> Response:
    return refusal_for(error)
