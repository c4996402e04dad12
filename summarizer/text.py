"""Sentences, questions and search terms, for English and Korean."""

import re
import textwrap
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

import snowballstemmer

from gieok.summarizer.korean import content_morphemes

FOREIGN_LETTERS = re.compile(r"[^\W\d_\x00-\u024f\u1e00-\u1eff]+")  # beyond the Latin script
_HANGUL = re.compile("[가-힣]+")
_WORD = re.compile(r"[^\W_]+(?:'[^\W_]+)*")
_ASKS = (
    r"(?:(?:wh?[ao]t|where|who|how|when)'?s|(?:wh?[ao]t|where|who|whom|whose|when|why|which|how)"
    r"(?: (?!i\b|we\b|my\b|an?\b|the\b)\w+){0,3}?"
    r" (?:is|are|r|am|was|were|do|does|did|have|has|about|should|can|could|would)"
    r"|(?:do|does|did|are|is|am|was|were|have|can|could|would|will|should) (?:you|u|i)"
    r"|remind me (?:what|where|who|which|of)|tell me)\b"
)
_QUESTION = re.compile(rf"(?:(?:so|and|hey|hi|ok|okay|but|btw|please)\W+)*{_ASKS}", re.IGNORECASE)
_KOREAN_QUESTION = re.compile(
    r"(?:(?:뭐|뭔|무엇|어디|누구|언제|얼마)(?:야|지|니|냐|게|더라|라고|[예에]요|[이였]\w*|인[가지]\w*)"
    r"|(?:^| )(?:뭐|뭘|무슨|어디(?:에|서|에서)?|누가|어느) (?:\w+ )?\w*"
    r"(?:[니냐]|더라|나요|[였했]지)"
    r"|(?:알려|말해) ?(?:줘|주세요|봐))[ .~]*$"
)
_NEWS = re.compile(
    r"\b(?:(?:did|have) i (?:tell|told|mention\w*)(?: you)?|did you know|can you believe)"
    r"(?: that)? (?:i|my|we)\b"
    r"|\bwho(?:'d| would| could)(?: have|'ve| of)? (?:thought|guessed|known)\b|\bwho knew\b",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(
    rf"(?<=[.!?。])(?<!\b[DM][rs]\.)(?<!\bMrs\.)(?<!\bSt\.)\s+|\n"
    rf"|(?<=,) (?!wh(?:o|ich)\b)(?={_ASKS})",
    re.IGNORECASE,
)
_FIRST_PERSON = frozenset(
    "i im ive my me myself we our 나 내 나는 난 내가 나의 나를 저는 제 제가 저의 우리".split()  # noqa: SIM905
)
_STOP_WORDS = frozenset(
    """a about again all also am an and any are as at be been being but by can could did do does
    doing for from had has have having he her here hers him his how i if im in into is it its ive
    just me mine my myself of oh ok okay on or our out really she should so some than that the their
    them then there these they this those to too u up us very was we were what whats when where
    which who whom whose why will with would you your yours""".split()  # noqa: SIM905
)


def one_line(text: str) -> str:
    """Collapse all white space, so that the text cannot start a line of its own."""
    return " ".join(text.split())


def printable(text: str) -> str:
    """Without the control characters that could steer a terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", " ", text)


def sentences(text: str) -> list[str]:
    """Split at sentence ends, and before a question that hangs on a comma."""
    lines = "\n".join(map(one_line, text.splitlines()))
    return [part.strip() for part in _SENTENCE_END.split(lines) if part.strip()]


def is_question(sentence: str) -> bool:
    """Whether it only asks, with or without a question mark. "Did I tell you I moved?" tells."""
    if _NEWS.search(sentence):
        return False
    if "?" in sentence[-3:] or _KOREAN_QUESTION.search(sentence[-60:]):
        return True
    return bool(_QUESTION.match(sentence.replace("\u2019", "'")))


def asks(text: str) -> bool:
    return any(map(is_question, sentences(text)))


def statements(text: str) -> list[str]:
    return [sentence for sentence in sentences(text) if not is_question(sentence)]


def passages(parts: Iterable[str], width: int) -> list[str]:
    """Join sentences into runs of at most `width` characters. Only longer ones are cut."""
    runs: list[str] = []
    for part in parts:
        for piece in textwrap.wrap(part, width, break_on_hyphens=False):
            if runs and len(runs[-1]) + 1 + len(piece) <= width:
                runs[-1] += " " + piece
            else:
                runs.append(piece)
    return runs


def words(text: str) -> list[str]:
    """Lower-case words, with their contractions attached."""
    return _WORD.findall(unicodedata.normalize("NFKC", text).casefold().replace("\u2019", "'"))


def in_first_person(text: str) -> bool:
    said = words(text.casefold().replace("tell me", ""))
    return any(word.partition("'")[0] in _FIRST_PERSON for word in said)


def is_stop_word(word: str) -> bool:
    return word.partition("'")[0] in _STOP_WORDS


def has_hangul(text: str) -> bool:
    return bool(_HANGUL.search(text))


def foreign_letters(text: str) -> str:
    return "".join(FOREIGN_LETTERS.findall(text))


def terms(text: str) -> list[str]:
    """The words that carry a topic, as English stems and Korean morphemes."""
    found: list[str] = []
    for word in words(text):
        found += _word_terms(word)
    return found


def clear_word_cache() -> None:
    _word_terms.cache_clear()


@lru_cache(maxsize=100_000)
def _word_terms(word: str) -> tuple[str, ...]:
    if has_hangul(word):
        return tuple(content_morphemes(word))
    word = re.sub(r"'(?:s|m|re|ve|d|ll)$", "", word)
    if word in _STOP_WORDS:
        return ()
    # A stemmer keeps state between calls, so threads cannot share one.
    return (snowballstemmer.stemmer("english").stemWord(word.replace("'", "")),)
