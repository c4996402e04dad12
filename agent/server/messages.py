"""Read a request's messages as a persona, a history and one new message."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from itertools import groupby

from gieok.agent.agent import Agent
from gieok.agent.limits import MESSAGE_CHARS, check_message, check_name
from gieok.agent.personas.persona import Persona, persona_of
from gieok.agent.replies import ReplyStream
from gieok.agent.server.schema import ChatRequest, Message
from gieok.summarizer import InputError, Turn

_MOST_UNANSWERED = 32


def start_reply(agent: Agent, request: ChatRequest, user: str | None) -> ReplyStream:
    """Only what follows the last reply is stored: the rest came before, or is a card's example."""
    spoken = [m for m in request.messages if m.role in ("user", "assistant") and m.content.strip()]
    runs = [[message.content for message in run] for _, run in groupby(spoken, lambda m: m.role)]
    last = next((m for m in request.messages[::-1] if m.role not in ("system", "developer")), None)
    if last is None or last.role != "user":
        raise InputError("the last message must be the user's")
    check_message(last.content)
    greeting = ""
    if spoken[0].role == "assistant":
        greeting = check_message("\n".join(runs.pop(0)).strip()[:MESSAGE_CHARS])
    *earlier, unanswered = runs
    # One that was refused for its length must not block those after it.
    unanswered = [text for text in unanswered[-_MOST_UNANSWERED:] if len(text) <= MESSAGE_CHARS]
    texts = ["\n".join(run) for run in earlier]
    history = list(zip(texts[::2], texts[1::2], strict=True))
    persona = replace(_persona(agent, request.messages), greeting=greeting)
    ids = [_id(history, text) for text in unanswered]
    if user is not None:
        if not history:
            agent.new_conversation(user=user)
        turns = [Turn(user, text, id=id_) for text, id_ in zip(unanswered, ids, strict=True)]
        agent.memory.add(turns[:-1], user=user, in_conversation=True)
    limit = request.max_completion_tokens or request.max_tokens
    return agent.stream(
        last.content,
        user=user,
        id=ids[-1],
        persona=persona.for_user(check_name(last.name, "the name")) if last.name else persona,
        history=history,
        preceding="\n".join(unanswered[:-1]),
        decoding=replace(agent.decoding, max_tokens=limit, temperature=request.temperature),
    )


def _persona(agent: Agent, messages: Sequence[Message]) -> Persona:
    system = "\n".join(m.content for m in messages if m.role in ("system", "developer"))
    return persona_of(system, "the system message") if system.strip() else agent.persona


def _id(history: Sequence[tuple[str, str]], message: str) -> str:
    """The same for a message that is sent again, even by a client that drops its oldest ones.

    With nothing before it, only the day tells a repeat from the same words said anew.
    """
    before = history[-1] if history else date.today()
    return hashlib.sha256(ascii((before, message)).encode()).hexdigest()[:32]
