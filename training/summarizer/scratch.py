"""A new tokenizer and an untrained BART, for a language or domain that has no pretrained one."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from tokenizers import Regex, Tokenizer, decoders, models, normalizers, pre_tokenizers, trainers
from transformers import BartConfig, BartForConditionalGeneration

from gieok.summarizer.errors import InputError, first_line
from gieok.summarizer.methods.bart.codec import TURN_TOKEN
from gieok.summarizer.segments import segments

# The first three have the ids that BartConfig expects.
_SPECIAL = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", TURN_TOKEN]
_TWIN = "\ue000"
_HEAD_WIDTH = 64


@dataclass(frozen=True)
class Size:
    vocabulary: int
    layers: int  # of the encoder, and of the decoder
    width: int


def write_new_model(texts: Iterable[str], folder: Path, size: Size, seed: int) -> None:
    """Where `folder` has one already, it stays: later stages depend on its token ids."""
    if (folder / "tokenizer.json").exists():
        return
    if size.width % _HEAD_WIDTH:
        raise InputError(f"--width must be a multiple of {_HEAD_WIDTH}, not {size.width}")
    tokenizer = train_tokenizer(texts, size.vocabulary)
    half: dict[str, Any] = {"layers": size.layers, "attention_heads": size.width // _HEAD_WIDTH}
    half["ffn_dim"] = 4 * size.width
    sizes = {f"{side}_{key}": n for side in ("encoder", "decoder") for key, n in half.items()}
    config = BartConfig(vocab_size=tokenizer.get_vocab_size(), d_model=size.width, **sizes)
    torch.manual_seed(seed)
    BartForConditionalGeneration(config).save_pretrained(folder)
    tokenizer.save(str(folder / "tokenizer.json"))


def train_tokenizer(texts: Iterable[str], vocabulary: int) -> Tokenizer:
    """A unigram model whose pieces never span two morphemes. To use it takes no analyser."""
    found = [segment for text in texts for segment in segments(text)]
    # The trainer considers only strings that two different words contain, so each gets a twin.
    twins = [segment + _TWIN for segment in dict.fromkeys(found)]
    trainer = trainers.UnigramTrainer(vocab_size=2 * vocabulary, show_progress=False)
    draft = Tokenizer(models.Unigram())
    try:
        draft.train_from_iterator(found + twins, trainer)
    except Exception as error:  # the library raises nothing narrower
        raise InputError(f"cannot learn {vocabulary} tokens: {first_line(error)}") from error
    # The trainer's last digits, and so its order, change from run to run.
    scores = json.loads(draft.to_str())["model"]["vocab"]
    learnt = [(piece, round(score, 1)) for piece, score in scores if _is_fit(piece)]
    learnt.sort(key=lambda entry: (len(entry[0]) > 1, -entry[1], entry[0]))
    pieces = [(token, 0.0) for token in _SPECIAL] + learnt
    tokenizer = Tokenizer(models.Unigram(pieces[:vocabulary], _SPECIAL.index("<unk>")))
    tokenizer.add_special_tokens(_SPECIAL)
    tokenizer.normalizer = normalizers.NFC()
    # Brackets stand alone, so that no typed text matches a special piece.
    brackets = pre_tokenizers.Split(Regex(r"[<\[]"), "isolated")
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence([pre_tokenizers.Metaspace(), brackets])
    tokenizer.decoder = decoders.Metaspace()
    return tokenizer


def _is_fit(piece: str) -> bool:
    return _TWIN not in piece and piece not in _SPECIAL
