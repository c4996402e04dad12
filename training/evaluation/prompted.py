"""The baseline: the untrained base model, given the same persona and memories as a prompt."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from transformers import AutoModelForCausalLM, AutoTokenizer

from gieok.agent import Hit
from gieok.summarizer.errors import InputError
from gieok.summarizer.hub import loading, model_file, optional_file
from gieok.summarizer.pretrained import default_device, fast_dtype, load_network

_INSTRUCTIONS = """You are a character in a chat. This is who you are:
{persona}

The user told you these things about themselves earlier, the oldest first:
{memories}

Answer in one sentence. If the user asks about something they never told you, say you don't know."""
_LONGEST_REPLY = 40


def _tokenizer_folder(base: str) -> Path:
    for filename in ("tokenizer_config.json", "chat_template.jinja"):
        optional_file(base, filename)
    return model_file(base, "tokenizer.json").parent


class PromptedModel:
    def __init__(self, base: str) -> None:
        self._network = load_network(AutoModelForCausalLM, base, fast_dtype()).to(default_device())
        with loading(base):
            self._tokenizer: Any = AutoTokenizer.from_pretrained(_tokenizer_folder(base))
        if not self._tokenizer.chat_template:
            raise InputError(f"{base} has no chat template, so it cannot be the baseline")

    def reply(self, persona: Sequence[str], memories: Sequence[Hit], message: str) -> str:
        quoted = "\n".join(f'- "{hit.text}"' for hit in memories) or "(nothing)"
        instructions = _INSTRUCTIONS.format(persona=" ".join(persona), memories=quoted)
        chat = [{"role": "system", "content": instructions}, {"role": "user", "content": message}]
        inputs = self._tokenizer.apply_chat_template(
            chat, add_generation_prompt=True, return_tensors="pt"
        ).to(self._network.device)
        [ids] = self._network.generate(**inputs, do_sample=False, max_new_tokens=_LONGEST_REPLY)
        return str(self._tokenizer.decode(ids[inputs.input_ids.size(1) :], True))
