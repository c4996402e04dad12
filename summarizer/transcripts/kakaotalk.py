"""KakaoTalk's exports: text from phones and Windows, and CSV from the Mac."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from gieok.summarizer.transcripts.draft import Message
from gieok.summarizer.transcripts.exports import attachment, entries
from gieok.summarizer.transcripts.times import CLOCK, DATE, STAMP, same_day

# With no name, a line is a notice only if worded as one: people also type a time and a place.
PHONE = re.compile(
    rf"^(?P<stamp>{STAMP})(?:, (?P<name>.{{1,100}}?) :(?!\S)"
    r"|[,:] (?=.*(?:습니다\.| invited |[ -~]\.$)))",
    re.MULTILINE,
)
WINDOWS = re.compile(
    rf"^(?:-{{5,}}+ (?P<day>{DATE}) -{{5,}}+|\[(?P<name>.{{1,100}}?)\] \[(?P<clock>{CLOCK})\])",
    re.MULTILINE,
)
MAC_COLUMNS = {name: (name,) for name in ("date", "user", "message")}

_EVENT = re.compile(
    r"님이 (?:들어왔|나갔|부?방장이 되었|부방장에서 해제되었)습니다\."
    r"|님을 (?:초대(?:했|하였)|내보냈)습니다\.|^방장이 .*변경되었습니다\.$"
    r"|운영정책을 위반한 메시지로"
    r"| (?:joined|left|has been removed from) (?:this|the) chat ?room\."
    r"|^(?!(?:I|We|He|She|They) )(?:[^a-z\s]\S* ){1,3}invited(?: [^a-z\s]\S*+| and)++(?<=\.)$"
)
_NO_MESSAGE = re.compile(
    r"(?:삭제된 메시지입니다|메시지가 삭제되었습니다|채팅방 관리자가 메시지를 가렸습니다"
    r"|Th(?:is|e) message (?:has been|was) (?:deleted|hidden by the chatroom managers?)"
    r"|(?:보이스톡|페이스톡|Voice Call|Video Call)"
    r" (?:해요|취소|부재중|응답없음|\d+:\d\d(?::\d\d)?))\.?"
)
_ATTACHMENT = re.compile(
    r"(?:\d+ )?(사진|동영상|음성메시지|Photo|photos|[Vv]ideos|Video|Voice(?= Note))"
    r"(?: Note| \d+[장개])?$"
    r"|\(?(이모티콘|Emoticons?)(?:\)|\n|$)|(파일|File): |[\w-]++\.(jpe?g|png|gif|mp4|m4a)$"
)


def parse_phone(text: str, opening: re.Pattern[str]) -> Iterator[Message]:
    said = [Message(h["name"] or "", body, h["stamp"]) for h, body in entries(text, opening)]
    for message, following in pairwise([*said, Message("", "")]):
        yield from _spoken(message._replace(text=_without_notices(message.text, following.stamp)))


def parse_windows(text: str, opening: re.Pattern[str]) -> Iterator[Message]:
    day = ""
    for head, body in entries(text, opening):
        day = head["day"] or day
        stamp = f"{day} {head['clock']}".strip()
        yield from _spoken(Message(head["name"] or "", _without_notices(body), stamp))


def parse_mac(rows: Iterable[dict[str, str]]) -> Iterator[Message]:
    for row in rows:
        name, text = row["user"].strip(), row["message"].strip()
        if not name and not text.endswith("."):
            raise ValueError(f"the message {text[:40]!r} has no speaker")
        if not (name in text and _EVENT.search(text)):  # an event is filed under whom it names
            yield from _spoken(Message(name, text, row["date"].strip()))


def _without_notices(body: str, next_stamp: str = "") -> str:
    """Date rules and some notices have no opening, so they look like a message's last lines."""
    lines = body.split("\n")
    while len(lines) > 1:
        last = lines[-1].strip()
        dated = next_stamp and re.fullmatch(f"{STAMP}|{DATE}", last)
        is_rule = dated and (not lines[-2].strip() or same_day(last, next_stamp))
        if last and not (is_rule or _EVENT.search(last) or _NO_MESSAGE.fullmatch(last)):
            break
        lines.pop()
    return "\n".join(lines).strip()


def _spoken(message: Message) -> Iterator[Message]:
    text = message.text
    if found := _ATTACHMENT.match(text):
        text = attachment(next(filter(None, found.groups())), text[found.end() :])
    if message.speaker and text and not _NO_MESSAGE.fullmatch(text):
        yield message._replace(text=text)
