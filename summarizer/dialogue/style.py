"""How a model's input was written in training. It is stored beside the weights."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

from gieok.summarizer.hub import loading, optional_file
from gieok.summarizer.text import one_line
from gieok.summarizer.transcripts import Transcript

_FILE = "style.json"
_LABEL_CHARS = 20


@dataclass(frozen=True)
class Style:
    type_and_topic: bool = False  # a corpus's labels open the input
    strip_emoticons: bool = False

    def heading(self, transcript: Transcript) -> list[str]:
        """The lines that come before the turns."""
        labels = [label for label in (transcript.type, transcript.topic) if label]
        marked = " ".join(f"[{one_line(label)[:_LABEL_CHARS]}]" for label in labels)
        return [marked] if marked and self.type_and_topic else []

    def save(self, folder: Path) -> None:
        (folder / _FILE).write_text(json.dumps(asdict(self)) + "\n", "utf-8")

    @classmethod
    def load(cls, name: str) -> Self | None:
        """None for a model that `gieok train` did not make."""
        with loading(name):
            path = optional_file(name, _FILE)
            return cls(**json.loads(path.read_text("utf-8"))) if path else None
