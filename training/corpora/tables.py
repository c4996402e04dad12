"""CSV files: pairs of message and reply, and Synthetic-Persona-Chat."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from gieok.summarizer.text import one_line
from gieok.training.corpora.dialogue import Dialogue, dialogue_of

_PAIR_NAMES = {
    "message": ("message", "q", "question", "prompt", "input", "user", "질문"),
    "reply": ("reply", "a", "answer", "response", "output", "assistant", "bot", "답변"),
}
_SYNTHETIC_NAMES = {
    "conversation": ("best generated conversation",),
    "persona": ("user 2 personas",),
}
_ROWS_ABOVE_HEADER = 20


def parse_table(text: str) -> Iterator[Dialogue]:
    for row in _rows(text):
        if "conversation" in row:
            yield _synthetic(row)
        elif row["message"].strip() and row["reply"].strip():
            persona = row.get("persona", "")
            yield dialogue_of(persona, [row["message"], row["reply"]], as_typed=True)


def _synthetic(row: dict[str, str]) -> Dialogue:
    """An exchange with a placeholder such as "[name]" is left out."""
    pairs = re.findall(r"^User 1: (.+)\nUser 2: (.+)$", row["conversation"], re.MULTILINE)
    messages = [line for pair in pairs if "[" not in "".join(pair) for line in pair]
    return dialogue_of(row["persona"].splitlines(), messages)


def _rows(text: str) -> Iterator[dict[str, str]]:
    """The rows below the header. The separator is the one under which a header is found."""
    for separator in ",;\t|":
        rows = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
        columns: dict[str, int] = {}
        with suppress(csv.Error):  # under the wrong separator, a quote can swallow the file
            for header in islice(rows, _ROWS_ABOVE_HEADER):
                if columns := _columns(header):
                    break
        if not columns:
            continue
        for row in rows:
            if "".join(row[len(header) :]).strip():
                raise ValueError(
                    f"line {rows.line_num} has more cells than the header: "
                    f"put quotes around text that holds {separator!r}"
                )
            if row != header:
                row += [""] * len(header)
                yield {name: row[index] for name, index in columns.items()}
        return
    raise ValueError("no header row names the columns `message` and `reply`")


def _columns(header: list[str]) -> dict[str, int]:
    cells = [one_line(cell).casefold() for cell in header]
    for names in (_PAIR_NAMES, _SYNTHETIC_NAMES):
        found = {
            name: cells.index(alias)
            for name, aliases in ({"persona": ("persona",)} | names).items()
            for alias in reversed(aliases)  # the first name wins: `user` may be a column of ids
            if alias in cells
        }
        if found.keys() >= names.keys():
            return found
    return {}
