"""Choose the reader for a chat corpus."""

from collections.abc import Callable, Iterator
from pathlib import Path

from gieok.summarizer.errors import InputError
from gieok.training.corpora.dialogue import Dialogue
from gieok.training.corpora.files import reading
from gieok.training.corpora.msc_dialogues import parse_msc
from gieok.training.corpora.personachat import parse_convai2, parse_synthetic, parse_xpersona


def read_dialogues(path: Path) -> list[Dialogue]:
    with reading(path, "a ConvAI2, XPersona, Multi-Session or Synthetic-Persona-Chat file") as text:
        dialogues = [dialogue for dialogue in _parser(path, text)(text) if dialogue.exchanges]
    if not dialogues:
        raise InputError(f"{path} holds no dialogue")
    return dialogues


def _parser(path: Path, text: str) -> Callable[[str], Iterator[Dialogue]]:
    if path.suffix.lower() == ".csv":
        return parse_synthetic
    # The name says little: ConvAI2 and Multi-Session Chat are both published as .txt.
    return {"{": parse_msc, "[": parse_xpersona}.get(text.lstrip()[:1], parse_convai2)
