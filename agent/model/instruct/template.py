"""An instruct model's input, through its own chat template."""

from collections.abc import Sequence
from typing import Any

from jinja2 import TemplateError
from transformers import AutoTokenizer

from gieok.agent.model.instruct.messages import LONGEST_REPLY, Message, MessageBuilder
from gieok.agent.model.language import language_of
from gieok.agent.model.prompt import Context, State, Token
from gieok.summarizer.errors import ModelError
from gieok.summarizer.hub import loading, model_file, optional_file, read_config
from gieok.summarizer.text import foreign_letters

_LONGEST_WINDOW = 4096
_TOKENIZER_FILES = ("tokenizer_config.json", "special_tokens_map.json", "chat_template.jinja")
_TOKENS_FOR_AN_UNKNOWN_LETTER = 1.7  # a tokenizer spells in bytes what its model hardly saw
_SAMPLE = Context(("I bake.",), "", ("Hello", "Good day"))


class TemplatePrompts(MessageBuilder):
    def __init__(self, base: str) -> None:
        with loading(base):
            for filename in _TOKENIZER_FILES:
                optional_file(base, filename)
            folder = model_file(base, "tokenizer.json").parent
            self.tokenizer: Any = AutoTokenizer.from_pretrained(folder)
        added = self.tokenizer.get_added_vocab()
        self._marker_ids = {id_ for text, id_ in added.items() if text.strip()}
        window = min(read_config(base).get("max_position_embeddings", 2048), _LONGEST_WINDOW)
        super().__init__(window, added)
        self.reply_limit = min(LONGEST_REPLY, window // 4)
        self._takes_system = True
        with loading(base):
            try:
                sample = self._rendered(self.messages(_SAMPLE), opened=False)
            except TemplateError:
                self._takes_system = False
                sample = self._rendered(self.messages(_SAMPLE), opened=False)
        closing = self._ids(sample.rpartition(_SAMPLE.history[-1])[2])
        ends = [id_ for id_ in closing if id_ in self._marker_ids] or [self.tokenizer.eos_token_id]
        if ends[0] is None:
            raise ModelError(f"the chat template of {base!r} has no token that ends a reply")
        self.end_id: int = ends[0]
        self._first = Token(self._ids(sample)[0], State.PERSONA)

    def prompt_ids(self, context: Context) -> list[int]:
        return self._ids(self._rendered(self.messages(context), opened=bool(context.message)))

    def persona(self, sentences: Sequence[str]) -> list[list[Token]]:
        """A template has no branches: all but its first token is in the body."""
        return [[self._first]]

    def body(self, context: Context) -> list[Token]:
        return [Token(id_, State.AGENT) for id_ in self.prompt_ids(context)[1:]]

    def text_ids(self, text: str) -> list[int]:
        return self._ids(text)

    def text_of(self, ids: Sequence[int]) -> str:
        return str(self.tokenizer.backend_tokenizer.decode(list(ids))).strip()

    def unfit_ids(self, vocabulary: int) -> set[int]:
        known = len(self.tokenizer)
        return {n for n in range(vocabulary) if n in self._marker_ids or n >= known}

    def can_spell(self, message: str) -> bool:
        language = language_of(message)
        letters = "" if language == "en" else foreign_letters(message)[:200]
        # A few rare letters prove nothing, so common ones are asked about with them.
        letters += "안녕하세요오늘은날씨가좋습니다" * (language == "ko")
        return len(self._ids(letters)) <= _TOKENS_FOR_AN_UNKNOWN_LETTER * max(len(letters), 8)

    def _rendered(self, messages: list[Message], *, opened: bool) -> str:
        if not self._takes_system:
            system, first, *rest = messages
            messages = [first | {"content": f"{system['content']}\n\n{first['content']}"}, *rest]
        return str(
            self.tokenizer.apply_chat_template(
                messages, tokenize=False, add_generation_prompt=opened, enable_thinking=False
            )
        )

    def _ids(self, text: str) -> list[int]:
        return list(self.tokenizer.backend_tokenizer.encode(text, add_special_tokens=False).ids)
