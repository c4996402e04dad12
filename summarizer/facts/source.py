"""The summarizer's input, built the same way for training and for use."""

from dataclasses import dataclass

from gieok.summarizer.text import is_question, passages, sentences, statements

_PASSAGE_CHARS = 320
_QUESTION_CHARS = 160


@dataclass(frozen=True)
class Source:
    """Statements of one turn, and the question that they may answer."""

    said: str
    question: str = ""

    @property
    def is_latin(self) -> bool:
        letters = [character for character in self.said if character.isalpha()]
        return 2 * sum(map(str.isascii, letters)) > len(letters)

    @property
    def lines(self) -> tuple[str, str]:
        return self.question, self.said


def sources_of(text: str, previous: str = "") -> list[Source]:
    """Cut a turn into inputs, so that a turn of any length is read whole.

    A turn's own questions reveal nothing. Of the other speaker's turn only the last question is
    kept, so that their facts cannot leak into this speaker's summary.
    """
    asked = [sentence for sentence in sentences(previous) if is_question(sentence)]
    question = asked[-1][-_QUESTION_CHARS:] if asked else ""
    runs = passages(statements(text), _PASSAGE_CHARS)
    return [Source(run, "" if index else question) for index, run in enumerate(runs)]
