"""WhatsApp's text exports."""

import re
from collections.abc import Iterator

from gieok.summarizer.transcripts.draft import Message
from gieok.summarizer.transcripts.exports import attachment, entries
from gieok.summarizer.transcripts.times import STAMP

ANDROID = re.compile(rf"^[\u200e\u200f]*+(?P<stamp>{STAMP}) [-\u2013] ", re.MULTILINE)
IOS = re.compile(rf"^[\u200e\u200f]*+\[(?P<stamp>{STAMP})\] ", re.MULTILINE)

_OWN_WORDS = "\u200e"  # iOS puts this mark before what the app wrote, in every language
_DIRECTION_MARKS = re.compile("[\u200e\u200f\u202a-\u202e\u2066-\u2069]")
_SPEAKER = re.compile(r"(.{1,100}?)(?::(?!\S) *|:(?=[^\W\d])|\uff1a)")
# A notice can hold a colon, as in: Ann created group "Trip: Rome"
_NOT_A_NAME = re.compile(r'^[^"]*"[^"]*$|“[^”]*$| (?:changed|added|created) (?:the|this|group) ')
_NOTICE = re.compile(
    r"(?:This message was deleted(?: by admin.*)?|You deleted this message(?: as admin)?|null"
    r"|Messages (?:and calls|to this \w+(?: and calls)?) are (?:now secured with )?end-to-end .*"
    r"|Missed (?:group )?(?:voice|video) call(?:[,.] \w+ to call back)?"
    r"|(?:Voice|Video) call[,.] (?:\d+ (?:sec|min|hr)|No answer)"
    r"|이 메시지[는를] 삭제(?:되었|했)습니다|삭제된 메시지입니다|메시지와 통화는 종단간.*"
    r"|부재중 (?:음성|영상) ?통화)\.?"
)
_ATTACHMENT = re.compile(
    r"(?:^|[<\u200e])(?P<word>Media|image|video|audio|voice|sticker|GIF|document|Contact"
    r"|미디어|이미지|동영상|비디오|오디오|스티커|문서|연락처)"
    r"(?: card| note| message| 파일| 카드)? (?:omitted|제외됨|생략됨)(?:>|[ \u200e]*+$)"
    r"|^\u200e?(?P<place>[Ll]ocation|위치): https://maps\.\S+"
    r"|<(?:attached|첨부됨): [^<>\n]{0,255}\.(?P<ios>\w+)>"
    r"|^.{1,255}\.(?P<android>\w+) \((?:file attached|파일 첨부됨)\)",
    re.MULTILINE,
)


def parse_whatsapp(text: str, opening: re.Pattern[str]) -> Iterator[Message]:
    for head, body in entries(text, opening):
        speaker = _SPEAKER.match(body)
        if not speaker or _NOT_A_NAME.search(speaker[1]):
            continue
        said = body[speaker.end() :]
        if found := _ATTACHMENT.search(said):
            caption = _plain(said[: found.start()] + said[found.end() :])
            said = attachment(next(filter(None, found.groups())), caption)
        elif opening is IOS and said.startswith(_OWN_WORDS) and "\n" not in said:  # not a poll
            said = attachment("media") if head[0].startswith(_OWN_WORDS) else ""
        if (said := _plain(said)) and not _NOTICE.fullmatch(said):
            # A tilde marks a name that is not among the owner's contacts.
            yield Message(" ".join(_plain(speaker[1]).lstrip("~").split()), said, head["stamp"])


def _plain(text: str) -> str:
    return _DIRECTION_MARKS.sub("", text).strip()
