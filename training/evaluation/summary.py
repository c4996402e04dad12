"""Measure summaries of dialogues and documents."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from gieok.summarizer import Turn
from gieok.summarizer.dialogue.grounding import ungrounded
from gieok.summarizer.dialogue.script import quoted
from gieok.summarizer.text import sentences, terms
from gieok.summarizer.transcripts import Transcript
from gieok.training.evaluation.metrics import percent
from gieok.training.evaluation.rouge import rouge_report


@dataclass(frozen=True)
class Written:
    id: str | None
    reference: str
    summary: str
    ungrounded: list[str]  # names and numbers that the source does not hold
    attributed: list[bool]
    reference_attributed: list[bool]


def lead_3(transcript: Transcript) -> str:
    return quoted(transcript.turns[:3])


def longest_3(transcript: Transcript) -> str:
    turns = transcript.turns
    longest = sorted(range(len(turns)), key=lambda index: -len(turns[index].text))[:3]
    return quoted(turns[index] for index in sorted(longest))


def judged(transcript: Transcript, summary: str) -> Written:
    turns, reference = transcript.turns, transcript.summaries[0]
    marks = attributed(summary, turns), attributed(reference, turns)
    return Written(transcript.id, reference, summary, ungrounded(summary, turns), *marks)


def attributed(summary: str, turns: Sequence[Turn]) -> list[bool]:
    """For each sentence that opens with one speaker: whether they said more of it than any other.

    Only words that a single speaker used count, and a sentence with none, or a tie, is left out.
    """
    said = defaultdict(set)
    for turn in turns:
        for term in terms(turn.text):
            said[term].add(turn.speaker)
    speakers = {turn.speaker for turn in turns}
    marks = []
    for sentence in sentences(summary):
        subjects = [name for name in speakers if re.match(rf"{re.escape(name)} (?!and )", sentence)]
        claimed = set(terms(sentence)).difference(terms(" ".join(speakers)))
        counts = Counter(next(iter(said[term])) for term in claimed if len(said[term]) == 1)
        if subjects:
            own, others = counts.pop(max(subjects, key=len), 0), max(counts.values(), default=0)
            marks += [own > others] * (own != others)
    return marks


def summary_report(results: Sequence[Written]) -> dict[str, float | None]:
    return {
        **rouge_report([(result.reference, result.summary) for result in results]),
        "ungrounded": percent([bool(result.ungrounded) for result in results]),
        "attributed": percent([mark for result in results for mark in result.attributed]),
        "reference_attributed": percent([m for r in results for m in r.reference_attributed]),
        "examples": len(results),
    }
