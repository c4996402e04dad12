"""The bodies of OpenAI's chat API, as far as gieok reads and writes them."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field

FinishReason = Literal["stop", "length"]


def _only(*allowed: object) -> AfterValidator:
    """For what a client would be misled to see ignored."""

    def check(value: Any) -> Any:
        if (value.get("type") if isinstance(value, dict) else value) not in (None, *allowed):
            raise ValueError("gieok writes one reply in plain text, and does not support this")
        return value

    return AfterValidator(check)


def _text(content: Any) -> Any:
    if not isinstance(content, list):
        return "" if content is None else content
    texts = [p.get("text", p.get("refusal")) if isinstance(p, dict) else None for p in content]
    if not all(isinstance(text, str) for text in texts):
        raise ValueError("only parts of the type 'text' are supported")
    return "\n".join(map(str, texts))


def _listed(stop: Any) -> Any:
    return [stop] if isinstance(stop, str) else stop or []


class Message(BaseModel):
    role: Literal["system", "developer", "user", "assistant", "tool", "function"]
    content: Annotated[str, BeforeValidator(_text, str | list[dict[str, Any]] | None)] = ""
    name: str | None = Field(None, description="Of a user's message: it fills in {{user}}.")


class StreamOptions(BaseModel):
    include_usage: bool | None = None


class ChatRequest(BaseModel):
    """Other fields are accepted, and have no effect."""

    messages: list[Message] = Field(min_length=1, max_length=50_000)
    model: str | None = Field(None, description="Any name: a server has one model.")
    user: str | None = Field(None, description="Whose memory to read and write.")
    stream: bool | None = None
    stream_options: StreamOptions | None = None
    max_completion_tokens: int | None = Field(None, ge=1)
    max_tokens: int | None = Field(None, ge=1)
    temperature: float | None = Field(None, ge=0, le=2, description="Passed to an endpoint.")
    stop: Annotated[
        list[Annotated[str, Field(max_length=1000)]],
        Field(max_length=64),
        BeforeValidator(_listed, str | list[str] | None),
    ] = []
    n: Annotated[int | None, _only(1)] = None
    logprobs: Annotated[bool | None, _only(False)] = None
    response_format: Annotated[dict[str, Any] | None, _only("text")] = None
    tool_choice: Annotated[str | dict[str, Any] | None, _only("none", "auto")] = None


class Usage(BaseModel):
    prompt_tokens: int
    completion_tokens: int
    total_tokens: int


class Answer(BaseModel):
    role: Literal["assistant"] = "assistant"
    content: str
    refusal: None = None


class Choice(BaseModel):
    index: int = 0
    message: Answer
    logprobs: None = None
    finish_reason: FinishReason


class Completion(BaseModel):
    id: str
    object: Literal["chat.completion"] = "chat.completion"
    created: int
    model: str
    choices: list[Choice]
    usage: Usage


class Model(BaseModel):
    id: str
    object: Literal["model"] = "model"
    created: int
    owned_by: str = "gieok"


class Models(BaseModel):
    object: Literal["list"] = "list"
    data: list[Model]
