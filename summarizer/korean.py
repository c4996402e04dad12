"""Korean morphemes, from mecab."""

import sys
import threading
from functools import cache
from typing import Any

# Nouns, numerals, verb and adjective stems, roots, foreign words and numbers.
_CONTENT_TAGS = ("NNG", "NNP", "NR", "VV", "VA", "XR", "SL", "SN", "UNKNOWN")
_lock = threading.Lock()

if sys.version_info < (3, 13):

    @cache
    def _analyser() -> Any:
        from mecab import MeCab

        return MeCab()

    def _analyse(text: str) -> list[tuple[str, str, str]]:
        return [(m.surface, m.pos, m.feature.expression) for m in _analyser().parse(text)]

else:  # python-mecab-ko has no wheel here

    @cache
    def _analyser() -> Any:
        from mecab_ko import Tagger

        return Tagger()

    def _analyse(text: str) -> list[tuple[str, str, str]]:
        rows = [line.split("\t") for line in _analyser().parse(text).splitlines() if "\t" in line]
        return [(form, fields.split(",")[0], fields.split(",")[-1]) for form, fields in rows]


def morphemes(text: str) -> list[str]:
    with _lock:
        return [form for form, _, _ in _analyse(text)]


def content_morphemes(text: str) -> list[str]:
    """Particles and endings are left out, and an inflected verb gives its stem."""
    with _lock:
        analysed = _analyse(text)
    return [
        parts.partition("/")[0] if "+" in tag else form
        for form, tag, parts in analysed
        if tag.startswith(_CONTENT_TAGS)
    ]
