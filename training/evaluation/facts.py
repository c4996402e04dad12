"""Measure the facts written for single turns."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tqdm import tqdm

from gieok.summarizer import FactWriter
from gieok.training.corpora.msc_facts import Meeting
from gieok.training.evaluation.metrics import percent
from gieok.training.evaluation.rouge import rouge_report

_MEETINGS_AT_ONCE = 20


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
