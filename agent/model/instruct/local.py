"""An instruct model on this machine."""

import threading
from collections.abc import Hashable
from typing import Any

from gieok.agent.model.chat_model import SearchingModel, load_decoder
from gieok.agent.model.decoding import Decoding
from gieok.agent.model.instruct.template import TemplatePrompts
from gieok.agent.model.prompt import Context, reply_text
from gieok.agent.model.replier import Outcome, Replier, Writing
from gieok.summarizer.hub import base_of, read_config

# Greedy, as such models are tuned for. The filter only breaks loops.
_DECODING = Decoding(beams=1, ngram=16)
# Those whose layers are plain attention, which can read a tree.
_TREE_READERS = frozenset({"gpt2", "granite", "granitemoehybrid", "llama", "qwen2", "qwen3"})


def load_instruct(name: str, *, full_precision: bool) -> Replier:
    config = read_config(base_of(name))
    is_plain = set(config.get("layer_types") or ()) <= {"attention", "full_attention"}
    if config["model_type"] in _TREE_READERS and is_plain and not config.get("num_local_experts"):
        return InstructModel(name, full_precision=full_precision)
    return SequentialModel(name, full_precision=full_precision)


class InstructModel(SearchingModel[TemplatePrompts]):
    """On the chat model's engines, with its search."""

    decoding = _DECODING

    def __init__(self, name: str, *, full_precision: bool) -> None:
        prompts = TemplatePrompts(base_of(name))
        super().__init__(name, load_decoder(name, full_precision), prompts)

    def speaks(self, message: str) -> bool:
        return self.prompts.can_spell(message)


class SequentialModel:
    """Any other architecture, decoded greedily in transformers."""

    decoding = _DECODING

    def __init__(self, name: str, *, full_precision: bool) -> None:
        import torch
        from transformers import AutoModelForCausalLM

        from gieok.summarizer.pretrained import default_device, fast_dtype, load_tuned

        dtype = torch.float32 if full_precision else fast_dtype()
        self.name, self.prompts = name, TemplatePrompts(base_of(name))
        self._network = load_tuned(AutoModelForCausalLM, name, dtype)[0].to(default_device())
        self._lock = threading.Lock()

    def speaks(self, message: str) -> bool:
        return self.prompts.can_spell(message)

    def stream(self, context: Context, decoding: Decoding, key: Hashable = None) -> Writing:
        prompt, sent = self.prompts.prompt_ids(context), ""
        limit = decoding.limit_within(self.prompts.reply_limit)
        ids: list[int] = []
        cache = None
        while len(ids) < limit:
            token, cache = self._next(prompt + ids, cache, bool(context.unlike))
            if token == self.prompts.end_id:
                break
            ids.append(token)
            text = reply_text(self.prompts, ids)
            yield text[len(sent) :]
            sent = text
        return Outcome((), len(prompt), len(ids), cut_short=len(ids) == limit)

    def forget(self, key: Hashable) -> None:
        pass

    def _next(self, ids: list[int], cache: Any, is_sampled: bool) -> tuple[int, Any]:
        """A token a call, so that users take turns and a reply can be dropped."""
        import torch

        with self._lock:
            inputs = torch.tensor([ids], device=self._network.device)
            output = self._network.generate(
                inputs,
                attention_mask=torch.ones_like(inputs),
                cache=cache,
                max_new_tokens=1,
                do_sample=is_sampled,
                pad_token_id=self.prompts.end_id,
                cache_implementation=None,
                return_dict_in_generate=True,
            )
        return int(output.sequences[0, -1]), output.cache
