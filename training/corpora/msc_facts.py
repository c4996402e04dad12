"""Multi-Session Chat turns with the facts that crowd workers wrote for them."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from gieok.summarizer.errors import InputError
from gieok.summarizer.facts.faithfulness import is_supported
from gieok.summarizer.facts.source import Source, sources_of
from gieok.summarizer.files import json_records, reading
from gieok.summarizer.text import one_line, sentences


@dataclass(frozen=True)
class Meeting:
    texts: list[str]  # the two speakers alternate
    facts: list[str]  # of each turn; empty where it reveals none
    pair: str

    def with_previous(self) -> list[tuple[str, str]]:
        return list(zip(self.texts, ["", *self.texts], strict=False))


def read_meetings(path: Path) -> list[Meeting]:
    with reading(path, "a Multi-Session Chat summary file") as text:
        meetings = [
            Meeting(
                [one_line(turn["text"]) for turn in record["dialog"]],
                [one_line(turn.get("persona_text") or "") for turn in record["dialog"]],
                record["initial_data_id"],
            )
            for record in json_records(text)
        ]
    if not any(fact for meeting in meetings for fact in meeting.facts):
        raise InputError(f"{path} holds no turn with a fact (`persona_text`)")
    return meetings


def marked_turns(meeting: Meeting) -> Iterator[tuple[Source, str]]:
    """Each turn that makes one input, with its facts."""
    for turn, facts in zip(meeting.with_previous(), meeting.facts, strict=True):
        if len(sources := sources_of(*turn)) == 1:
            yield sources[0], facts


def learnable(meeting: Meeting) -> Iterator[tuple[Source, str]]:
    """The turns whose facts are all in their text: the others would teach a model to invent."""
    for source, facts in marked_turns(meeting):
        said = sentences(source.said)
        if all(is_supported(fact, said, source.question) for fact in sentences(facts)):
            yield source, facts
