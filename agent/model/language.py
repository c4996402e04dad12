"""The language of a message, as far as it decides whether a model can answer."""

import re
from functools import cache
from typing import Any, Literal

from gieok.summarizer.text import FOREIGN_LETTERS, is_stop_word, words

Language = Literal["en", "ko", "other"]
LANGUAGES_FILE = "languages.json"  # of trained weights: the languages that they were trained on
KOREAN_MODEL = "Qwen/Qwen2.5-1.5B-Instruct"
_KOREAN = re.compile("[가-힣ㄱ-ㅣ\u1100-\u11ff]")
_FEWEST_WORDS = 4  # in Latin script; fewer are as often a name or a dish
_MOST_ENGLISH_SHARE = 0.25  # of function words, some of which other languages have too
_ODDS_AGAINST_ENGLISH = 500


def language_of(text: str) -> Language:
    """English, where it is in doubt."""
    said = words(text[:2000])
    foreign = "".join(word for word in said if FOREIGN_LETTERS.search(word))
    latin = [word for word in said if word[0].isalpha() and not FOREIGN_LETTERS.search(word)]
    english = sum(map(is_stop_word, latin))
    # One such letter is an emoticon or a symbol, and a name among English words changes nothing.
    if len(foreign) > max(1, 4 * english + len(latin) - 1) or (
        _KOREAN.match(foreign) and not latin
    ):
        return "ko" if _KOREAN.search(foreign) else "other"
    if len(latin) < _FEWEST_WORDS or english > _MOST_ENGLISH_SHARE * len(latin):
        return "en"
    if latin[0].partition("'")[0] in ("i", "my", "we", "the"):  # before a list of names or dishes
        return "en"
    chances = dict(_identifier().rank(" ".join(latin)))
    return "other" if max(chances.values()) > _ODDS_AGAINST_ENGLISH * chances["en"] else "en"


def notice_for(message: str) -> str:
    """What the user gets in place of a garbled reply."""
    if language_of(message) == "ko":
        return (
            "이 모델은 한국어를 하지 못합니다. gieok을 --lang ko 옵션으로 다시 시작해 주세요. "
            "(This model does not speak Korean: start gieok with --lang ko.)"
        )
    return (
        "This model does not speak your language. Write in English, or start gieok with a "
        "--model or an --endpoint that speaks it."
    )


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
