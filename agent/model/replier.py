"""What the agent needs of a model, and the choice among the kinds of model."""

from collections.abc import Generator, Hashable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol, runtime_checkable

from gieok.agent.model.decoding import Decoding
from gieok.agent.model.prompt import Context, Recalled

ADDITIONS_FILE = "additions.safetensors"  # which marks weights from `gieok train chat`
ENDPOINT_TIMEOUT = 120.0
ENDPOINT_WINDOW = 4096


@dataclass(frozen=True)
class RankedReply:
    text: str
    rank: float  # the likelihood plus the weighted score
    likelihood: float  # a log-probability: the mean of its tokens', or the sum for an answer
    score: float  # of the next-utterance head; 0 where it had no rival


@dataclass(frozen=True)
class Outcome:
    """What is known of a reply once it is written."""

    candidates: Sequence[RankedReply] = ()  # the best first
    prompt_tokens: int = 0
    reply_tokens: int = 0
    cut_short: bool = False


# An empty piece says that the work goes on, and lets the caller end it.
Writing = Generator[str, None, Outcome]


class Room(Protocol):
    """How much a model's prompt holds."""

    @property
    def fewest_in_view(self) -> int:
        """Of the latest exchanges."""

    def visible_history(self, history: Sequence[str]) -> int:
        """How many of the latest messages fit."""

    def memories_fit(self, memories: Sequence[Recalled]) -> bool: ...

    def persona_fits(self, sentences: Sequence[str]) -> bool: ...


@runtime_checkable
class Replier(Protocol):
    name: str
    decoding: Decoding  # its default

    @property
    def prompts(self) -> Room: ...

    def speaks(self, message: str) -> bool:
        """False only where it is known not to speak the message's language."""

    def stream(self, context: Context, decoding: Decoding, key: Hashable = None) -> Writing:
        """`key` names the conversation, for a model that keeps what it has read of each."""

    def forget(self, key: Hashable) -> None: ...


def load_model(
    name: str | Path | None, *, endpoint: str | None = None, full_precision: bool = False
) -> Replier:
    """Each kind is slow to import, so only the one that is needed is."""
    if endpoint is not None:
        from gieok.agent.model.instruct.endpoint import Endpoint

        return Endpoint(endpoint, None if name is None else str(name))
    if name is not None and _is_instruct(str(name)):
        from gieok.agent.model.instruct.local import load_instruct

        return load_instruct(str(name), full_precision=full_precision)
    from gieok.agent.model.chat_model import ChatModel

    return ChatModel(name, full_precision=full_precision)


def _is_instruct(name: str) -> bool:
    from gieok.summarizer.hub import base_of, loading, optional_file, optional_json

    with loading(name):
        base = base_of(name)
        return not optional_file(name, ADDITIONS_FILE) and bool(
            optional_file(base, "chat_template.jinja")
            or optional_json(base, "tokenizer_config.json").get("chat_template")
        )
