"""Facts, each with later messages that replace it and others that leave it true."""

import tomllib
from pathlib import Path
from typing import NamedTuple

from gieok.summarizer.files import reading


class Change(NamedTuple):
    earlier: str
    later: str
    replaces: bool


def read_changes(path: Path) -> list[Change]:
    with reading(path, "a file of changed facts") as text:
        changes = []
        for fact in tomllib.loads(text)["facts"]:
            for key, replaces in (("replaced_by", True), ("stands_after", False)):
                if not isinstance(messages := fact.get(key, []), list):
                    raise ValueError(f"`{key}` must be a list")
                changes += [Change(str(fact["said"]), str(later), replaces) for later in messages]
        if not changes:
            raise ValueError("no fact has a `replaced_by` or a `stands_after`")
        return changes
