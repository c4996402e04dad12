"""What the text exports of messengers share."""

import re
from collections.abc import Iterator
from itertools import chain, pairwise

from gieok.summarizer.transcripts.draft import TITLE_LINES
from gieok.summarizer.transcripts.typed import speaker_lines

_HEAD = re.compile(rf"(?:\s*+.*+){{{TITLE_LINES + 1}}}")
_EDITED = re.compile(r"<(?:This message was edited|(?:이 )?메시지[가는] (?:수정|편집)\w+\.?)>")
_KINDS = {
    "photo": "image images photo photos 사진 이미지 jpg jpeg png gif heic",
    "video": "video videos 동영상 비디오 mp4 mov",
    "audio": "audio voice 음성메시지 오디오 opus m4a mp3",
    "sticker": "sticker emoticon emoticons 이모티콘 스티커 webp",
    "contact": "contact 연락처 vcf",
    "location": "location 위치",
    "media": "media 미디어",
}
_KIND_OF = {word: kind for kind, words in _KINDS.items() for word in words.split()}


def start_of(text: str, opening: re.Pattern[str]) -> int | None:
    """Where the first entry is, if there is only a title above it."""
    head = _HEAD.match(text)
    first = head and opening.search(head[0])
    if not first or len(speaker_lines(text[: first.start()].splitlines())) > 1:
        return None  # such as a typed chat that quotes an export
    return first.start()


def entries(text: str, opening: re.Pattern[str]) -> Iterator[tuple[re.Match[str], str]]:
    """Each opening of a line, with all the text up to the next."""
    for this, following in pairwise(chain(opening.finditer(text), [None])):
        if this:
            body = text[this.end() : following.start() if following else None]
            yield this, _EDITED.sub("", body).strip()


def attachment(word: str, caption: str = "") -> str:
    """`word` is a messenger's word for the attachment, or a file's extension."""
    return f"[{_KIND_OF.get(word.lower(), 'file')}] {caption.strip()}".strip()
