"""The chat model's input, built the same way for training and for serving.

The order is persona, history, memories, latest message. Each part is a labelled line, and no text
can hold a line break, so a typed "Bot:" is never read as a label.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple, Protocol

from tokenizers import Tokenizer

from gieok.summarizer.text import one_line

# The shipped weights saw nothing longer, and GPT-2 has no more positions.
_LONGEST_WINDOW = 1024
# History is dropped several messages at a time, so that successive turns share their prefix.
_HISTORY_STRIDE = 6
_MOST_PERSONA_SENTENCES = 12
_LABELS = ("User:", "Bot:", "user:", "bot:", "User said:")


class State(IntEnum):
    """The dialogue state that is added to each token's embedding."""

    PERSONA = 0
    MEMORY = 1
    USER = 2
    AGENT = 3


class Token(NamedTuple):
    id: int
    state: State


CLS = Token(-1, State.AGENT)  # has a learned vector in place of a vocabulary entry


@dataclass(frozen=True)
class Recalled:
    text: str
    speaker: str | None = None  # None is the user


@dataclass(frozen=True)
class Context:
    """All that one reply depends on."""

    persona: tuple[str, ...]
    message: str
    history: tuple[str, ...] = ()  # alternating, the agent last
    memories: tuple[Recalled, ...] = ()  # oldest first
    tokenized: bool = False  # write as PERSONA-CHAT does: lower case, spaced punctuation
    unlike: tuple[str, ...] = ()  # earlier tries, whose openings the reply must not share


class Prompts(Protocol):
    """What the search for a reply needs to know of a model's input."""

    end_id: int
    reply_limit: int

    def persona(self, sentences: Sequence[str]) -> list[list[Token]]: ...

    def body(self, context: Context) -> list[Token]: ...

    def text_ids(self, text: str) -> list[int]: ...

    def text_of(self, ids: Sequence[int]) -> str: ...

    def unfit_ids(self, vocabulary: int) -> set[int]:
        """The tokens that no reply may hold."""


def reply_text(prompts: Prompts, ids: Sequence[int]) -> str:
    """Without a last character whose bytes are not all there."""
    return prompts.text_of(ids).rstrip("\ufffd \n")


class PromptBuilder:
    """Gives each part its own share of the window, so that none can push another out."""

    fewest_in_view = 3

    def __init__(self, tokenizer: Tokenizer, start_id: int | None, window: int) -> None:
        self.tokenizer = tokenizer
        self.end_id = self._ids("\n")[-1]
        self._labels = {label: self._ids(label) for label in _LABELS}
        self._start = Token(self.end_id if start_id is None else start_id, State.PERSONA)
        window = min(window, _LONGEST_WINDOW)
        self.reply_limit = window // 16
        self._line_limit = window // 10
        self._message_limit = window // 6
        self._persona_limit = self._history_limit = window // 4
        self._memory_limit = window // 3

    def persona(self, sentences: Sequence[str]) -> list[list[Token]]:
        """One branch for each sentence, all from the same start token."""
        lines = [self._line("Bot:", text, State.PERSONA, self._line_limit) for text in sentences]
        return [[self._start, *line] for line in lines or [[]]]

    def body(self, context: Context) -> list[Token]:
        """What follows the persona, up to and including the label that opens the reply."""
        user, agent = ("user:", "bot:") if context.tokenized else ("User:", "Bot:")
        lines = self._history(context.history, user, agent)
        memories = [self._memory(memory) for memory in context.memories]
        while sum(map(len, memories)) > self._memory_limit:
            del memories[0]
        lines += memories
        if context.message:
            lines.append(self._line(user, context.message, State.USER, self._message_limit))
        lines.append(self._line(agent, "", State.AGENT, 0))
        return [token for line in lines for token in line]

    def reply(self, text: str) -> list[Token]:
        """A reply's tokens, without the line break that ends it."""
        return [Token(id_, State.AGENT) for id_ in self.text_ids(text)[: self._line_limit]]

    def text_ids(self, text: str) -> list[int]:
        return self._ids(" " + one_line(text)) if text.strip() else []

    def text_of(self, ids: Sequence[int]) -> str:
        return one_line(self.tokenizer.decode(list(ids)))

    def unfit_ids(self, vocabulary: int) -> set[int]:
        """Special and unused tokens, which decode to nothing, and all ways to break a line."""
        pieces = self.tokenizer.decode_batch([[id_] for id_ in range(vocabulary)])
        return {id_ for id_, piece in enumerate(pieces) if piece.splitlines() != [piece]}

    def persona_fits(self, sentences: Sequence[str]) -> bool:
        return (
            len(sentences) <= _MOST_PERSONA_SENTENCES
            and sum(len(self.text_ids(text)) for text in sentences) <= self._persona_limit
        )

    def visible_history(self, history: Sequence[str]) -> int:
        """How many of the latest messages fit."""
        return len(self._history(history, "User:", "Bot:"))

    def memories_fit(self, memories: Sequence[Recalled]) -> bool:
        return self.memory_tokens(memories) <= self._memory_limit

    def memory_tokens(self, memories: Sequence[Recalled]) -> int:
        return sum(len(self._memory(memory)) for memory in memories)

    def _history(self, history: Sequence[str], user: str, agent: str) -> list[list[Token]]:
        lines = []
        for index, text in enumerate(history):
            by_agent = (len(history) - index) % 2
            label, state = (agent, State.AGENT) if by_agent else (user, State.USER)
            lines.append(self._line(label, text, state, self._line_limit))
        while sum(map(len, lines)) > self._history_limit:
            # The latest exchange always stays.
            del lines[: max(min(_HISTORY_STRIDE, len(lines) - 2), 1)]
        return lines

    def _memory(self, memory: Recalled) -> list[Token]:
        # The verbs differ so that a speaker who is called "User" is still someone else.
        name = None if memory.speaker is None else one_line(memory.speaker)[:24]
        label = "User said:" if name is None else f"{name} wrote:"
        return self._line(label, memory.text, State.MEMORY, self._line_limit)

    def _line(self, label: str, text: str, state: State, limit: int) -> list[Token]:
        ids = self.text_ids(text)
        if len(ids) > limit:
            # A long message tends to state its topic first and its question last.
            ids = ids[: limit // 2] + ids[len(ids) - limit // 2 :]
        label_ids = self._labels.get(label) or self._ids(label)
        return [Token(id_, state) for id_ in (self.end_id, *label_ids, *ids)]

    def _ids(self, text: str) -> list[int]:
        return list(self.tokenizer.encode(text, add_special_tokens=False).ids)
