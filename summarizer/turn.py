"""One message of a conversation."""

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True)
class Turn:
    """What `speaker` said. A memory gives it the current time and a new id if it has none."""

    speaker: str
    text: str
    time: datetime | None = None
    id: str | None = None
