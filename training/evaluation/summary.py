"""Measure summaries of dialogues, and the facts written for single turns."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tqdm import tqdm

from gieok.summarizer import FactWriter, Turn
from gieok.summarizer.dialogue.grounding import ungrounded
from gieok.summarizer.dialogue.script import quoted
from gieok.summarizer.text import sentences, terms
from gieok.summarizer.transcripts import Transcript
from gieok.training.corpora.msc_facts import Meeting
from gieok.training.evaluation.metrics import percent
from gieok.training.evaluation.rouge import rouge_report

_MEETINGS_AT_ONCE = 20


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


@dataclass(frozen=True)
class TurnFacts:
    turn: str
    reference: str
    facts: str


def write_facts(writer: FactWriter, meetings: Sequence[Meeting]) -> Iterator[TurnFacts]:
    for start in tqdm(range(0, len(meetings), _MEETINGS_AT_ONCE), "evaluating"):
        some = meetings[start : start + _MEETINGS_AT_ONCE]
        turns = [turn for meeting in some for turn in meeting.with_previous()]
        references = [facts for meeting in some for facts in meeting.facts]
        for (text, _), reference, facts in zip(turns, references, writer.facts(turns), strict=True):
            yield TurnFacts(text, reference, " ".join(facts))


def facts_report(results: Sequence[TurnFacts]) -> dict[str, float | None]:
    """ROUGE is over the turns that have a fact, so silence there scores 0."""
    telling = [(result.reference, result.facts) for result in results if result.reference]
    return {
        **(rouge_report(telling) if telling else {}),
        "speaks_on_fact": percent([bool(facts) for _, facts in telling]),
        "silent_on_none": percent([not result.facts for result in results if not result.reference]),
        "examples": len(results),
    }
