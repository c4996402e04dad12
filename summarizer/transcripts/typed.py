"""`Name: text`, as people type it and as DialogSum and SAMSum hold it."""

import re

from gieok.summarizer.transcripts.draft import Message

_OPENING = re.compile(r"\s*+([^:]{1,40}):(?!//)(.*)")


def parse_typed(text: str) -> list[Message]:
    said: list[tuple[str, list[str]]] = []
    for line in text.splitlines():
        if opening := _OPENING.match(line):
            said.append((opening[1].strip(), [opening[2]]))
        elif said:
            said[-1][1].append(line)
        elif line.strip():
            raise ValueError("it does not open with `Name: text`")
    return [Message(name, "\n".join(lines).strip()) for name, lines in said]
