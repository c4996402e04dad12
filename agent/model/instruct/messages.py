"""A context as a list of chat messages, with a share of the window for each part."""

import json
import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from gieok.agent.model.prompt import Context, Recalled
from gieok.summarizer.text import has_hangul, one_line

Message = dict[str, str]
LONGEST_REPLY = 512  # tokens
_BYTES_PER_TOKEN = 2  # half of what English takes, which leaves room for the reply
# The forms that chat templates give their markers. Servers read them even inside a message.
_MARKERS = (
    r"<[|\uff5c]",
    r"</?(?:s|bos|eos|think|tool_\w{1,20}|\w{1,9}_of_\w{1,9}|<?SYS>?)>",
    r"\[/?(?:INST|SYSTEM_PROMPT|AVAILABLE_TOOLS|TOOL_\w{1,20})\]",
)


class _Wording(NamedTuple):
    system: str
    greeting: str
    memories: str
    user_said: str
    other_said: str


_ENGLISH = _Wording(
    "You are a character in a chat. This is who you are:\n{}\n\nStay in character, and answer "
    "briefly, in the user's language. If the user asks about something of theirs that they never "
    "told you, say that you don't know.",
    "\n\nYou opened the chat with: {}",
    "[What you remember, the oldest first]\n{}\n\n[The user's message]\n{}",
    "The user said: {}",
    "{} said: {}",
)
_KOREAN = _Wording(
    "당신은 사용자와 대화하는 인물입니다. 당신의 소개는 다음과 같습니다:\n{}\n\n이 인물로서 "
    "한국어로 짧게 대답하세요. 사용자가 말한 적 없는 것을 물으면 모른다고 대답하세요.",
    "\n\n당신의 첫인사: {}",
    "[기억하는 내용, 오래된 것부터]\n{}\n\n[사용자의 메시지]\n{}",
    "사용자가 한 말: {}",
    "{}의 말: {}",
)


class MessageBuilder:
    """It counts bytes, as a server's tokenizer is out of reach."""

    fewest_in_view = 8

    def __init__(self, window: int, markers: Collection[str] = ()) -> None:
        """`markers` are the model's own special tokens, where they are known."""
        own = [re.escape(marker) for marker in markers if len(marker.strip()) > 1]
        self._markers = re.compile("|".join([*_MARKERS, *own]))
        budget = window * _BYTES_PER_TOKEN
        self._persona_limit = self._history_limit = budget * 3 // 10
        self._message_limit = self._memory_limit = budget // 5

    def messages(self, context: Context) -> list[Message]:
        latest = context.message or "".join(context.history[-2:-1])
        wording = _KOREAN if has_hangul(latest) else _ENGLISH
        system = wording.system.format("\n".join(context.persona))
        history = self._history(context.history)
        if len(history) % 2:  # many templates insist that the user speaks first
            system += wording.greeting.format(history.pop(0))
        said = [("system", system)]
        said += [("assistant" if n % 2 else "user", text) for n, text in enumerate(history)]
        if message := _shortened(context.message, self._message_limit):
            if memories := "\n".join(_quoted(memory, wording) for memory in context.memories):
                message = wording.memories.format(memories, message)
            said.append(("user", message))
        return [{"role": role, "content": self._as_text(text)} for role, text in said]

    def visible_history(self, history: Sequence[str]) -> int:
        return len(self._history(history))

    def memories_fit(self, memories: Sequence[Recalled]) -> bool:
        return _size([_quoted(memory, _ENGLISH) for memory in memories]) <= self._memory_limit

    def persona_fits(self, sentences: Sequence[str]) -> bool:
        return _size(sentences) <= self._persona_limit

    def _history(self, history: Sequence[str]) -> list[str]:
        texts = [_shortened(text, self._history_limit // 2 - 1) for text in history]
        while _size(texts) > self._history_limit:
            del texts[: 2 - len(texts) % 2]
        return texts

    def _as_text(self, text: str) -> str:
        """A space after its first character makes a typed marker ordinary text."""
        count = 1
        while count:  # one may hide inside another
            text, count = self._markers.subn(lambda found: f"{found[0][0]} {found[0][1:]}", text)
        return text


def _quoted(memory: Recalled, wording: _Wording) -> str:
    text = json.dumps(memory.text, ensure_ascii=False)
    if memory.speaker is None:
        return wording.user_said.format(text)
    name = json.dumps(one_line(memory.speaker)[:40], ensure_ascii=False)
    return wording.other_said.format(name, text)


def _size(texts: Sequence[str]) -> int:
    return sum(len(text.encode()) + 1 for text in texts)


def _shortened(text: str, limit: int) -> str:
    """A long message tends to state its topic first and its question last."""
    if len(encoded := text.encode()) <= limit:
        return text
    half = max(limit - len(" ... "), 2) // 2
    return (encoded[:half] + b" ... " + encoded[-half:]).decode(errors="ignore")
