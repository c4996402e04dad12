"""Chats as lists of roles and contents, as OpenAI's API and most fine-tuning tools write them."""

from itertools import groupby
from typing import Any

from gieok.summarizer.text import sentences
from gieok.training.corpora.dialogue import Dialogue, dialogue_of

_PERSONA_ROLES = ("system", "developer")
_SPEAKING_ROLES = ("user", "assistant")


def parse_messages(record: dict[str, Any]) -> Dialogue:
    """The system message is the persona. Tool calls and their results are left out."""
    persona, spoken = [], []
    for message in record["messages"]:
        role, text = message["role"].strip().lower(), _text(message.get("content") or "")
        if role not in (*_PERSONA_ROLES, *_SPEAKING_ROLES, "tool", "function"):
            raise ValueError(f"the role {role!r} is not system, user or assistant")
        if role in _PERSONA_ROLES:
            persona += sentences(text)
        elif role in _SPEAKING_ROLES and text.strip():
            spoken.append((role, text))
    turns = [" ".join(text for _, text in run) for _, run in groupby(spoken, lambda m: m[0])]
    agent_opens = bool(spoken) and spoken[0][0] == "assistant"
    return dialogue_of(persona, [""] * agent_opens + turns, as_typed=True)


def _text(content: str | list[dict[str, str]]) -> str:
    return content if isinstance(content, str) else " ".join(p.get("text", "") for p in content)
