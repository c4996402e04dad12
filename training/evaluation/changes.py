"""Measure which facts the memory takes for history after a later message."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from tqdm import tqdm

from gieok.agent import Memory, Turn
from gieok.training.corpora.changes import Change
from gieok.training.evaluation.metrics import percent

BUILT_IN = Path(__file__).parent / "data" / "changes.toml"


@dataclass(frozen=True)
class Judged:
    earlier: str
    later: str
    replaces: bool
    replaced: bool  # whether the memory marked any part of the earlier one


def judge_changes(memory: Memory, changes: Sequence[Change]) -> Iterator[Judged]:
    for number, change in enumerate(tqdm(changes, "evaluating")):
        user = f"user {number}"
        memory.add([Turn(user, change.earlier), Turn(user, change.later)], user=user)
        memory.summarize(user=user)
        yield Judged(*change, any(hit.replaced_by for hit in memory.list(user=user)))


def changes_report(results: Sequence[Judged]) -> dict[str, float | None]:
    return {
        "replaced": percent([result.replaced for result in results if result.replaces]),
        "kept": percent([not result.replaced for result in results if not result.replaces]),
        "examples": len(results),
    }
