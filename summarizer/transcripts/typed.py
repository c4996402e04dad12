"""`Name: text`, as people type it and as DialogSum and SAMSum hold it."""

import re
from collections import Counter

from gieok.summarizer.transcripts.draft import TITLE_LINES, Message
from gieok.summarizer.transcripts.times import CLOCK, STAMP

_WHEN = rf"{STAMP}|{CLOCK}"
_OPENING = re.compile(
    rf"\s*+(?:[\[(]?(?P<before>{_WHEN})(?:[\])]|\s)[-\u2013|\s]*+)?+(?P<bold>\*\*)?+"
    r'(?![{"])'  # JSON below a title is refused, not misread
    rf"(?P<name>[^:\uff1a]{{1,40}}?)(?: ?[\[(](?P<after>{_WHEN})[\])])?"
    r"(?(bold)(?:\*\*:|:\*\*)|[:\uff1a])(?!//|\\)(?P<text>.*)"
)
_CLOCK_OR_SMILEY = re.compile(r"\d:\d| :\S|:-?[()DP]+(?:\s|$)")
_LABEL = re.compile(
    r"notes?|n\.?b\.?|p\.?p?\.?s\.?|edit|update|fyi|btw|todo|tips?|warning|reminder|example|re"
    r"|title|subject|topic|date(?: saved)?|time|when|where|place|location|address|agenda|summary"
    r"|attendees|participants|source|link|url|e-?mail|mailto|phone|tel|price|total|password"
    r"|(?:step|day|option|item) \w\d?|참고|주의|추신|메모|제목|주제|(?:저장한 )?날짜|일시|시간|장소"
    r"|주소|안건|참석자|준비물|링크|전화|가격",
    re.IGNORECASE,
)


def parse_typed(text: str) -> list[Message]:
    lines = text.splitlines()
    openings = speaker_lines(lines)
    title = [line for line in lines[: min(openings, default=len(lines))] if line.strip()]
    if len(title) > (TITLE_LINES if openings else 0):
        raise ValueError(
            f"it opens with {title[0][:40]!r}, not with `Name: text`, prose, a known chat export, "
            "JSON, or a CSV header that names `speaker` and `text` or `dialogue`"
        )
    messages = []
    for (start, opening), end in zip(openings.items(), [*openings, len(lines)][1:], strict=True):
        if said := "\n".join([opening["text"], *lines[start + 1 : end]]).strip():
            messages.append(Message(_name(opening), said, _stamp(opening)))
    return messages


def speaker_lines(lines: list[str]) -> dict[int, re.Match[str]]:
    """The lines that open a message, by number. One clear line makes a name a speaker in all."""
    found = {n: opening for n, line in enumerate(lines) if (opening := _OPENING.match(line))}
    mostly_stamped = sum(bool(_stamp(o)) for o in found.values()) > len(found) / 2
    mostly_bare = sum(not o["text"].strip() for o in found.values()) > len(found) / 2
    likely = {
        number: _name(opening)
        for number, opening in found.items()
        if not _LABEL.fullmatch(_name(opening))
        and not _CLOCK_OR_SMILEY.match(opening.string, opening.start("text") - 2)
        # "To buy:" alone is a heading, but DialogSum's "#Person3#:" is a silent speaker.
        and (mostly_bare or opening["text"].strip() or _name(opening).endswith("#"))
    }
    speakers = {_name(opening) for opening in found.values() if _stamp(opening)}
    if not mostly_stamped:
        counts = Counter(likely.values())
        speakers |= {name for name in counts if counts[name] > 1 or _is_name(name)}
        # Better a title read as a message than a message lost: a title has a blank line below.
        if speakers and likely and "".join(lines[min(likely) + 1 :][:1]).strip():
            speakers.add(likely[min(likely)])
    return {number: opening for number, opening in found.items() if _name(opening) in speakers}


def _is_name(name: str) -> bool:
    """One word, two in a script without capitals, or a few with a capital at both ends."""
    words = name.split()
    if not re.match(r"[\w#@+]", name) or re.search(r"[,!?;]|^\d+[.)]", name):
        return False
    if name.lower() == name.upper():
        return len(words) <= 2
    return len(words) == 1 or (len(words) <= 4 and not (words[0].islower() or words[-1].islower()))


def _name(opening: re.Match[str]) -> str:
    return opening["name"].strip()


def _stamp(opening: re.Match[str]) -> str:
    return opening["before"] or opening["after"] or ""
