"""JSON and CSV, whose records are single messages or whole conversations."""

from typing import Any

from gieok.summarizer.files import csv_rows, json_records
from gieok.summarizer.transcripts.draft import Draft, Message
from gieok.summarizer.transcripts.transcript import Transcript
from gieok.summarizer.transcripts.typed import parse_typed

Record = dict[str, Any]

_MESSAGE = {
    "speaker": ("speaker", "name", "author", "from", "sender", "user", "role", "participantid"),
    "text": ("text", "content", "message", "utterance"),
}
_DIALOGUE = {"dialogue": ("dialogue",)}
_SUMMARIES = ("summary", "summary1", "summary2", "summary3")
_OPTIONAL = {
    "id": ("id", "fname", "utteranceid", "dialogueid"),
    "time": ("time", "timestamp", "created_at", "datetime"),
    "topic": ("topic", "topic1"),
    **{name: (name,) for name in ("date", "role", "type", *_SUMMARIES)},
}
_NAMES = _MESSAGE | _DIALOGUE | _OPTIONAL
_SILENT_ROLES = ("system", "developer", "tool", "function")


def parse_json(text: str) -> list[Draft]:
    records = [_record(value) for value in json_records(text)]
    return _drafts(
        [_aihub(d) for r in records for d in r["data"]] if "data" in records[0] else records
    )


def parse_csv(text: str) -> list[Draft]:
    """Nothing, if the text has no header that names the columns."""
    rows = csv_rows(text, _DIALOGUE, _MESSAGE, optional=_OPTIONAL)
    return [] if rows is None else _drafts(rows)


def _drafts(records: list[Record]) -> list[Draft]:
    if records and records[0].keys() & {"dialogue", "messages"}:
        return [_conversation(record) for record in records]
    return [Draft(_messages(records))]


def _aihub(entry: Record) -> Record:
    return _record(entry["header"]["dialogueInfo"] | entry["body"])


def _conversation(record: Record) -> Draft:
    said = record["messages"] if "messages" in record else record["dialogue"]
    about = Transcript(
        turns=(),
        id=_field(record, "id") or None,
        summaries=tuple(filter(None, (_field(record, name) for name in _SUMMARIES))),
        type=_field(record, "type") or None,
        topic=_field(record, "topic") or None,
    )
    return Draft(parse_typed(said) if isinstance(said, str) else _messages(said), about)


def _messages(records: list[Any]) -> list[Message]:
    messages = []
    for record in map(_record, records):
        if _field(record, "role").lower() not in _SILENT_ROLES:
            stamp = f"{_field(record, 'date')} {_field(record, 'time')}".strip()
            speaker, text = _field(record, "speaker"), _field(record, "text")
            messages.append(Message(speaker, text, stamp, _field(record, "id") or None))
    return messages


def _record(value: Any) -> Record:
    return {key.strip().lower(): item for key, item in value.items()}


def _field(record: Record, name: str) -> str:
    values = (record[alias] for alias in _NAMES[name] if record.get(alias) is not None)
    return str(next(values, "")).strip()
