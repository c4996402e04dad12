"""Drop emoji, emoticons and AIHub's markers for them."""

import re
from collections.abc import Sequence
from dataclasses import replace

from gieok.summarizer.turn import Turn

_EMOTICON = re.compile(
    r"[ㄱ-ㅎㅏ-ㅣ]+|#@이모티콘#[^#\s]*#?|\^[_.-]?\^|(?<!\w)[:;=]-?[()DPp]+(?!\w)"
    r"|[\U0001f300-\U0001faff\u2600-\u27bf\ufe0f\u200d]+"
)


def without_emoticons(turns: Sequence[Turn]) -> list[Turn]:
    return [replace(turn, text=_EMOTICON.sub(" ", turn.text)) for turn in turns]
