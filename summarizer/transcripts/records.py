"""JSON and CSV, whose records are single messages, whole conversations or documents."""

import re
from typing import Any

from gieok.summarizer.files import csv_rows, json_records
from gieok.summarizer.text import one_line
from gieok.summarizer.transcripts.documents import parse_document
from gieok.summarizer.transcripts.draft import Draft, Message
from gieok.summarizer.transcripts.exports import attachment
from gieok.summarizer.transcripts.kakaotalk import MAC_COLUMNS, parse_mac
from gieok.summarizer.transcripts.times import CLOCK
from gieok.summarizer.transcripts.transcript import Transcript
from gieok.summarizer.transcripts.typed import parse_typed

_Record = dict[str, Any]

_MESSAGE = {
    "speaker": (
        *("speaker", "name", "author", "from", "sender", "sender_name", "username", "user"),
        *("role", "participantid", "이름", "화자"),
    ),
    "text": ("text", "content", "message", "utterance", "body", "내용", "메시지"),
}
_DIALOGUE = {"dialogue": ("dialogue", "dialog", "conversation", "대화")}
_DOCUMENT = {"document": ("document", "article", "본문")}
_SUMMARIES = ("summary", "summary1", "summary2", "summary3")
_OPTIONAL = {
    "id": ("id", "fname", "utteranceid", "dialogueid"),
    "time": ("time", "timestamp", "created_at", "createdat", "datetime", "ts", "시간"),
    "date": ("date", "날짜"),
    "topic": ("topic", "topic1"),
    **{name: (name,) for name in ("role", "type", *_SUMMARIES)},
    "summary": ("summary", "highlights", "abstract", "요약"),
}
_NAMES = _MESSAGE | _DOCUMENT | _OPTIONAL
_SILENT_ROLES = ("system", "developer", "tool", "function")


def parse_json(text: str) -> list[Draft]:
    drafts, loose = [], []
    for record in map(_record, json_records(text)):
        if record.keys() & {"dialogue", "messages"} or _is_document(record):
            drafts.append(_conversation(record))
        elif isinstance(record.get("data"), list):
            drafts += map(_aihub, record["data"])
        else:
            loose.append(record)
    if drafts and loose:
        raise ValueError("only some of its records have the field `dialogue` or `messages`")
    return drafts or [Draft(_messages(loose))]


def parse_csv(text: str) -> list[Draft] | None:
    """None if no header names the columns."""
    rows = csv_rows(text, MAC_COLUMNS, _MESSAGE, _DIALOGUE, _DOCUMENT, optional=_OPTIONAL)
    if not rows:
        return None if rows is None else []
    if rows[0].keys() & {"dialogue", "document"}:
        return [_conversation(row) for row in rows]
    return [
        Draft(list(parse_mac(rows)) if rows[0].keys() == MAC_COLUMNS.keys() else _messages(rows))
    ]


def _is_document(record: _Record) -> bool:
    """A message may have a `document` too, but then it is an object: its attachment."""
    return any(isinstance(record.get(name), str) for name in _DOCUMENT["document"])


def _aihub(entry: _Record) -> Draft:
    return _conversation(_record(entry["header"]["dialogueInfo"] | entry["body"]))


def _conversation(record: _Record) -> Draft:
    about = Transcript(
        turns=(),
        id=_field(record, "id") or None,
        summaries=tuple(filter(None, (_field(record, name) for name in _SUMMARIES))),
        type=_field(record, "type") or None,
        topic=_field(record, "topic") or None,
    )
    if not record.keys() & {"dialogue", "messages"} and _is_document(record):
        return Draft(parse_document(_field(record, "document")), about)
    said = record["messages"] if "messages" in record else record["dialogue"]
    return Draft(parse_typed(said) if isinstance(said, str) else _messages(said or []), about)


def _messages(values: list[Any]) -> list[Message]:
    messages = []
    for number, record in enumerate(map(_record, values), 1):
        if _field(record, "role").lower() in _SILENT_ROLES:
            continue
        if not record.keys() & {*_MESSAGE["text"], "tool_calls"}:
            raise ValueError(f"message {number} has no field `text`, `content` or `message`")
        if not (text := _field(record, "text")):
            continue
        if not (speaker := _field(record, "speaker")):
            raise ValueError(f"message {number}, {text[:40]!r}, has no `speaker`, `name` or `role`")
        day, time = (one_line(_field(record, name)) for name in ("date", "time"))
        stamp = f"{day} {time}".strip() if re.fullmatch(CLOCK, time) else time or day
        messages.append(Message(speaker, text, stamp, _field(record, "id") or None))
    return messages


def _record(value: Any) -> _Record:
    if not isinstance(value, dict):
        raise ValueError(f"{str(value)[:40]!r} stands where an object with named fields should")
    return {key.strip().lower(): item for key, item in value.items()}


def _field(record: _Record, name: str) -> str:
    values = (_text(record[alias]).strip() for alias in _NAMES[name] if alias in record)
    return next(filter(None, values), "")


def _text(value: Any) -> str:
    """A value can be a list of content parts, or an object that names an author."""
    if isinstance(value, list):
        # Bare strings are the plain runs of one styled text, and bring their own spaces.
        gap = "" if any(isinstance(part, str) for part in value) else "\n"
        return gap.join(filter(None, map(_text, value)))
    if not isinstance(value, dict):
        return "" if value is None else str(value)
    record = _record(value)
    kind = _field(record, "type")
    if kind.startswith("tool_") or kind.endswith("thinking"):
        return ""
    if "text" in record:
        return _text(record["text"])
    named = _field(record, "text") or _field(record, "speaker") or _field(record, "id")
    return named or attachment(kind.removeprefix("input_").removesuffix("_url"))
