"""A user's whole memory as JSON Lines: a line for each turn."""

import json
import re
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from gieok.agent.limits import MESSAGE_CHARS, check_name, check_text, check_turn, storable
from gieok.agent.memory.memory import Memory
from gieok.agent.memory.records import KINDS, Stage, StoredTurn
from gieok.agent.memory.storage.turns import whole_turns
from gieok.summarizer import InputError, Turn
from gieok.summarizer.files import json_records

_MARK, _VERSION = "gieok_export", 1
_HAS_MARK = re.compile(rf'(?<!\\)"{_MARK}"\s*:')


def export_lines(memory: Memory, *, user: str) -> Iterator[str]:
    for stored in whole_turns(memory.store, check_name(user, "the user")):
        turn = stored.turn
        assert turn.time is not None
        record = {
            _MARK: _VERSION,
            "id": turn.id,
            "speaker": turn.speaker,
            "text": turn.text,
            "time": turn.time.isoformat(),
            "own": stored.own,
            "conversation": stored.conversation,
            "reply": stored.reply,
            "stage": stored.stage.name.lower(),
            "edited": stored.edited,
            "memories": [
                {"kind": kind, "text": text, "replaced_by": stored.replaced_by.get(position)}
                for position, (kind, text) in enumerate(stored.memories)
            ],
        }
        yield json.dumps(record, ensure_ascii=False) + "\n"


def is_export(text: str) -> bool:
    return text.lstrip().startswith(("{", "[", "```")) and bool(_HAS_MARK.search(text))


def parse_export(text: str) -> list[StoredTurn]:
    turns = [_stored(record, f"record {n}") for n, record in enumerate(json_records(text), 1)]
    sizes = {stored.turn.id: len(stored.memories) for stored in reversed(turns)}
    for stored in turns:
        for turn_id, position in stored.replaced_by.values():
            # A line that was taken out leaves the memories that it replaced true.
            if turn_id in sizes and not 0 <= position < sizes[turn_id]:
                raise InputError(f"turn {turn_id!r} has no memory {position}")
    return turns


def _stored(record: dict[str, Any], what: str) -> StoredTurn:
    if float(record[_MARK]) > _VERSION:
        raise InputError(f"it is from a newer gieok (format {record[_MARK]}): upgrade")
    turn = Turn(
        record["speaker"], record["text"], datetime.fromisoformat(record["time"]), record["id"]
    )
    is_emptied = record["edited"] and turn.text == ""
    checked = check_turn(Turn(turn.speaker, "-", turn.time, turn.id) if is_emptied else turn, what)
    check_name(turn.id, f"the id of {what}")
    memories, reply, conversation = record["memories"], record["reply"], record["conversation"]
    if (stage := record["stage"].strip().upper()) not in Stage.__members__:
        raise InputError(f"the stage of {what} must be new, summarized or compared")
    if any(memory["kind"] not in KINDS for memory in memories):
        raise InputError(f"{what} has a memory that is neither a turn nor a summary")
    if not (
        conversation is None or (isinstance(conversation, int) and -(2**30) < conversation <= 0)
    ):
        raise InputError(f"the conversation of {what} must be null, 0 or a negative whole number")
    return StoredTurn(
        turn if is_emptied else checked,
        bool(record["own"]),
        [(memory["kind"], _text(memory["text"], f"a memory of {what}")) for memory in memories],
        conversation,
        reply if reply in (None, "") else _text(reply, f"the reply of {what}"),
        Stage[stage],
        bool(record["edited"]),
        {
            position: (str(later[0]), int(later[1]))
            for position, memory in enumerate(memories)
            if (later := memory["replaced_by"])
        },
    )


def _text(text: object, what: str) -> str:
    return storable(check_text(text, what, MESSAGE_CHARS))
