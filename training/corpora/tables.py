"""CSV files: pairs of message and reply, and Synthetic-Persona-Chat."""

import re
from collections.abc import Iterator

from gieok.summarizer.files import csv_rows
from gieok.training.corpora.dialogue import Dialogue, dialogue_of

_PAIR_NAMES = {
    "message": ("message", "q", "question", "prompt", "input", "user", "질문"),
    "reply": ("reply", "a", "answer", "response", "output", "assistant", "bot", "답변"),
}
_SYNTHETIC_NAMES = {
    "conversation": ("best generated conversation",),
    "persona": ("user 2 personas",),
}


def parse_table(text: str) -> Iterator[Dialogue]:
    rows = csv_rows(text, _PAIR_NAMES, _SYNTHETIC_NAMES, optional={"persona": ("persona",)})
    if rows is None:
        raise ValueError("no header row names the columns `message` and `reply`")
    for row in rows:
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
