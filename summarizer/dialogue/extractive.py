"""A summary made of the conversation's own sentences, for text that the model cannot read."""

from collections import Counter
from collections.abc import Sequence

from gieok.summarizer.text import passages, sentences, terms
from gieok.summarizer.turn import Turn

_SENTENCES = 3
_LONGEST_CHARS = 300


def extract(turns: Sequence[Turn]) -> str:
    """The sentences that cover most of the recurring words, in order, each after its speaker."""
    said = [
        (turn.speaker, text, set(terms(text)))
        for turn in turns
        for sentence in sentences(turn.text)
        for text in passages([sentence], _LONGEST_CHARS)
    ]
    weights = Counter(term for _, _, found in said for term in found)

    def gain(index: int) -> float:
        found = said[index][2]
        return float(sum(weights[term] for term in found) / (len(found) + 1) ** 0.5)

    left = list(range(len(said)))
    chosen: list[int] = []
    while left and len(chosen) < _SENTENCES:
        best = max(left, key=gain)
        if chosen and not gain(best):
            break
        left.remove(best)
        chosen.append(best)
        for term in said[best][2]:
            weights[term] = 0
    return quoted([Turn(*said[index][:2]) for index in sorted(chosen)])


def quoted(turns: Sequence[Turn]) -> str:
    return " ".join(f"{turn.speaker}: {turn.text}" for turn in turns)
