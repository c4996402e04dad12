"""Turn the stamps of one file into times."""

from collections.abc import Iterable
from datetime import datetime


def read_times(
    stamps: Iterable[str], day_first: bool | None, need_times: bool
) -> dict[str, datetime]:
    return {stamp: datetime.fromisoformat(stamp) for stamp in stamps if stamp}
