"""Multi-Session Chat turns with the facts that crowd workers wrote for them."""

from dataclasses import dataclass
from pathlib import Path

from gieok.summarizer.faithfulness import is_supported
from gieok.summarizer.files import json_records, reading
from gieok.summarizer.source import Source, sources_of
from gieok.summarizer.text import sentences


@dataclass(frozen=True)
class FactExample:
    source: Source
    facts: str  # empty where the turn reveals none
    group: str


def read_facts(path: Path) -> list[FactExample]:
    """Keep the turns whose facts are all in their text: the others would teach it to invent."""
    examples = []
    with reading(path, "a Multi-Session Chat summary file") as text:
        for record in json_records(text):
            previous = ""
            for turn in record["dialog"]:
                sources = sources_of(turn["text"], previous)
                previous = turn["text"]
                if len(sources) != 1:
                    continue
                source, facts = sources[0], sentences(turn.get("persona_text") or "")
                said = sentences(source.said)
                if all(is_supported(fact, said, source.question) for fact in facts):
                    group = record["initial_data_id"]
                    examples.append(FactExample(source, " ".join(facts), group))
    return examples
