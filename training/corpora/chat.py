"""Choose the reader for a chat corpus."""

import random
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from gieok.summarizer.errors import InputError
from gieok.summarizer.files import json_records, reading
from gieok.training.corpora.dialogue import Dialogue
from gieok.training.corpora.messages import parse_messages
from gieok.training.corpora.msc_dialogues import parse_msc
from gieok.training.corpora.personachat import (
    is_two_sided,
    parse_convai2,
    parse_persona_pairs,
    parse_two_sided,
    parse_utterances,
    parse_xpersona,
)
from gieok.training.corpora.tables import parse_table
from gieok.training.lessons.chat import free_chat


def read_dialogues(path: Path, *, to_evaluate: bool = False) -> list[Dialogue]:
    """`to_evaluate` takes a file's validation part, and lets no reply shape its own context."""
    with reading(path, "a chat corpus") as text:
        dialogues = [d for d in _parse(path, text, to_evaluate) if d.exchanges]
    if not dialogues:
        raise InputError(f"{path} holds no dialogue")
    return dialogues


def _parse(path: Path, text: str, to_evaluate: bool) -> Iterator[Dialogue]:
    if path.suffix.lower() in (".csv", ".tsv"):
        return parse_table(text)
    if path.suffix.lower() == ".toml":
        rng = random.Random(0)
        return (free_chat(chat, rng) for chat in tomllib.loads(text)["chat"])
    # The name says little: ConvAI2 and Multi-Session Chat are both published as .txt.
    if not path.suffix.lower().startswith(".json") and not text.lstrip().startswith(("{", "[")):
        return parse_two_sided(text) if is_two_sided(text) else parse_convai2(text)
    records = json_records(text)
    if records and isinstance(records[0], list):
        return parse_persona_pairs(records)
    if len(records) == 1 and {"train", "valid"}.intersection(records[0]):
        records = records[0]["valid" if to_evaluate else "train"]
    return (dialogue for record in records for dialogue in _parse_record(record, to_evaluate))


def _parse_record(record: dict[str, Any], to_evaluate: bool) -> list[Dialogue]:
    if "messages" in record:
        return [parse_messages(record)]
    if "utterances" in record:
        return [parse_utterances(record)]
    if "dialogue" in record:
        return [parse_xpersona(record)]
    if "dialog" in record:
        return parse_msc(record, to_train=not to_evaluate)
    raise ValueError("a record has none of the fields messages, utterances, dialogue and dialog")
