"""The routes that list, search, edit and delete a user's memories."""

from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Query
from pydantic import BaseModel

from gieok.agent.memory.memory import Memory
from gieok.agent.memory.records import Hit
from gieok.summarizer.errors import InputError


class Memories(BaseModel):
    object: Literal["list"] = "list"
    data: list[Hit]
    has_more: bool


class Edit(BaseModel):
    text: str


def memory_routes(memory: Memory, default_user: str | None) -> APIRouter:
    routes = APIRouter(prefix="/v1/memories", tags=["memories"])

    def named(user: str | None = None) -> str:
        if (name := default_user if user is None else user) is None:
            raise InputError("say whose memories with ?user=NAME")
        return name

    @routes.get("")
    def list_memories(
        user: Annotated[str, Depends(named)],
        query: str | None = None,
        limit: Annotated[int, Query(ge=1, le=1000)] = 100,
        offset: Annotated[int, Query(ge=0, le=10**9)] = 0,
    ) -> Memories:
        """The latest first, or with a `query` the best first."""
        if query is None:
            hits = memory.list(user=user, limit=limit + 1, offset=offset)
        else:
            hits = memory.search(query, user=user, k=offset + limit + 1)[offset:]
        return Memories(data=hits[:limit], has_more=len(hits) > limit)

    @routes.patch("/{id}", status_code=204)
    def edit_memory(id: int, edit: Edit, user: Annotated[str, Depends(named)]) -> None:
        memory.edit(id, edit.text, user=user)

    @routes.delete("/{id}", status_code=204)
    def delete_memory(id: int, user: Annotated[str, Depends(named)]) -> None:
        memory.delete(id, user=user)

    @routes.delete("", status_code=204)
    def forget_user(user: str) -> None:
        """Erase all that is stored for the user, who must always be named."""
        memory.forget(user=user)

    return routes
