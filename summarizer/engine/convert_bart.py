"""Write a BART in CTranslate2's format, with int8 weights."""

from pathlib import Path
from typing import Any

import torch
from ctranslate2.converters.transformers import BartLoader
from transformers import AutoModelForSeq2SeqLM

from gieok.summarizer.pretrained import load_tuned


class _Loader(BartLoader):  # type: ignore[misc]
    """Each token is its id in digits, as the codec does the tokenizing."""

    def get_vocabulary(self, model: Any, tokenizer: None) -> list[str]:
        return [*map(str, range(model.config.vocab_size))]

    def set_config(self, config: Any, model: Any, tokenizer: None) -> None:
        config.bos_token = str(model.config.bos_token_id)
        config.eos_token = str(model.config.eos_token_id)
        config.unk_token = str(model.config.pad_token_id)
        config.decoder_start_token = str(model.config.decoder_start_token_id)


@torch.no_grad()
def write(folder: Path, name: str) -> None:
    network, _ = load_tuned(AutoModelForSeq2SeqLM, name)
    # The loader reads these, and transformers' BART does not.
    network.config.normalize_before, network.config.normalize_embedding = False, True
    spec = _Loader()(network, None)
    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(str(folder))
