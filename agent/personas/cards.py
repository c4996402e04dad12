"""Character cards of versions 1, 2 and 3, as JSON or inside a PNG."""

import base64
import io
import json
import re
from typing import Any, NamedTuple

from gieok.summarizer.errors import InputError, first_line

PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"
# Each field with the name that it had before version 1. Notes for people never reach a prompt.
_DESCRIBING = (
    ("description", "char_persona"),
    ("personality", ""),
    ("scenario", "world_scenario"),
    ("system_prompt", ""),
    ("post_history_instructions", ""),
)
_UNSHOWN = re.compile(
    r"\{\{(?://|comment:|hidden_key:|original(?=\}))[^{}]*\}\}|^@@.*$", re.IGNORECASE | re.MULTILINE
)
_CHOICE = re.compile(r"\{\{(?:random|pick)::?([^{}]*)\}\}", re.IGNORECASE)


class Card(NamedTuple):
    name: str
    nickname: str
    text: str
    greeting: str


def card_in_png(content: bytes) -> Card:
    from PIL.PngImagePlugin import PngImageFile

    try:
        with PngImageFile(io.BytesIO(content)) as picture:
            if picture.width * picture.height > 100_000_000:
                raise InputError("its picture has over 100 million pixels")
            chunks = {key.lower(): value for key, value in picture.text.items()}
    except (OSError, SyntaxError) as error:
        raise InputError(f"the picture is damaged: {first_line(error)}") from error
    if not (encoded := chunks.get("ccv3") or chunks.get("chara")):
        raise InputError("the picture holds no card: an editor or an upload may have stripped it")
    return card_in_json(base64.b64decode(encoded + "==").decode("utf-8-sig"))


def card_in_json(text: str) -> Card:
    whole = json.loads(text)
    fields = whole["data"] if isinstance(whole.get("data"), dict) else whole
    if not (name := _text(fields, "name", "char_name")).strip():
        raise KeyError("name")
    parts = [_text(fields, *names) for names in _DESCRIBING]
    if parts[1].strip():  # often a bare list of traits
        parts[1] = "{{char}}'s personality: " + parts[1]
    entries = (fields.get("character_book") or {}).get("entries") or []
    parts += [_text(entry, "content") for entry in entries if entry.get("enabled") is not False]
    greeting = _text(fields, "first_mes", "char_greeting")
    return Card(name, _text(fields, "nickname"), "\n".join(parts), greeting)


def _text(fields: dict[str, Any], *names: str) -> str:
    value = next((fields[name] for name in names if fields.get(name)), "")
    if not isinstance(value, str):
        raise TypeError(f"its {names[0]!r} is not text")
    # The first of a choice is taken, so that a persona does not change between runs.
    return _CHOICE.sub(lambda found: re.split("::|,", found[1])[0], _UNSHOWN.sub("", value))
