"""Bring a transcript, a chat export or an exported memory into a user's memory."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from gieok.agent.limits import MESSAGE_CHARS, check_name, check_turn
from gieok.agent.memory.exporting import is_export, parse_export
from gieok.agent.memory.memory import Memory, new_turn
from gieok.agent.memory.records import StoredTurn
from gieok.agent.memory.storage.turns import already_stored, set_owners
from gieok.summarizer import InputError, Turn
from gieok.summarizer.files import parsing, read_text
from gieok.summarizer.text import passages, sentences
from gieok.summarizer.transcripts import Transcript, parse_transcripts

_TURNS_AT_ONCE = 512
_SPEAKERS_TO_NAME = 8


@dataclass(frozen=True)
class Import:
    """A file that was read and checked, and is ready to be stored."""

    user: str
    turns: list[StoredTurn]
    is_export: bool
    sets_owners: bool = False

    @property
    def speakers(self) -> str:
        counts = Counter(stored.turn.speaker for stored in self.turns)
        names = ", ".join(repr(name) for name, _ in counts.most_common(_SPEAKERS_TO_NAME))
        return names + ", …" * (len(counts) > _SPEAKERS_TO_NAME)

    def into(self, memory: Memory, on_progress: Callable[[int], object] = lambda done: None) -> int:
        """Store the turns that are new, and return how many those were."""
        turns = self.turns if self.is_export else self._with_free_ids(memory)
        found = already_stored(memory.store, self.user, [stored.turn for stored in turns])
        new = [stored for stored, is_stored in zip(turns, found, strict=True) if not is_stored]
        if self.sets_owners and len(new) < len(turns):
            set_owners(memory.store, self.user, turns)
        on_progress(len(turns) - len(new))
        # A transcript is stored in parts, so that a stopped import goes on where it was.
        size = len(turns) if self.is_export else _TURNS_AT_ONCE
        for start in range(0, len(new), size):
            memory.restore(new[start : start + size], user=self.user, on_progress=on_progress)
        return len(new)

    def _with_free_ids(self, memory: Memory) -> list[StoredTurn]:
        """Two files may both count their messages from 1, and then this one's ids are not used."""
        turns = [stored.turn for stored in self.turns]
        if None not in already_stored(memory.store, self.user, turns):
            return self.turns
        renamed = (replace(turn, id=_digest(turn.id, turn.speaker, turn.text)) for turn in turns)
        return [
            replace(stored, turn=turn) for stored, turn in zip(self.turns, renamed, strict=True)
        ]


def read_import(
    path: str | Path, *, user: str, speaker: str | None = None, day_first: bool | None = None
) -> Import:
    """`speaker` says which speaker is the user, where that is not the `user` name itself."""
    text = read_text(Path(path), "a transcript")
    return parse_import(text, str(path), user=user, speaker=speaker, day_first=day_first)


def parse_import(
    text: str, name: str, *, user: str, speaker: str | None, day_first: bool | None
) -> Import:
    """`read_import` for text at hand. Errors call it `name`."""
    check_name(user, "the user")
    with parsing(name, "an exported memory"):
        if is_export(text):
            return Import(user, parse_export(text), is_export=True)
    transcripts = parse_transcripts(text, name, day_first=day_first)
    if any(not turn.speaker for transcript in transcripts for turn in transcript.turns):
        raise InputError(f"{name} is a document, not a chat: it names no speakers")
    with parsing(name, "a transcript"):
        turns = [new_turn(turn, user, speaker, False) for turn in _identified(transcripts)]
    read = Import(user, turns, is_export=False, sets_owners=speaker is not None)
    if speaker is not None and not any(stored.own for stored in turns):
        raise InputError(f"{name} has no speaker {speaker!r}: it has {read.speakers}")
    return read


def _identified(transcripts: Sequence[Transcript]) -> Iterator[Turn]:
    """Give each turn the same id in every import, and in a later export of the same chat."""
    uses = Counter(turn.id for transcript in transcripts for turn in transcript.turns)
    seen: Counter[str] = Counter()
    number = 0
    for transcript in transcripts:
        before = ""
        for turn in transcript.turns:
            number += 1
            is_long = len(turn.text) > MESSAGE_CHARS
            for text in passages(sentences(turn.text), MESSAGE_CHARS) if is_long else [turn.text]:
                # With no time, only what came before tells one chat's "Yes" from another's.
                content = _digest(
                    turn.speaker, text, turn.time.isoformat() if turn.time else before
                )
                seen[content] += 1
                keeps_id = turn.id and uses[turn.id] == 1 and not is_long
                id_ = turn.id if keeps_id else _digest(content, seen[content])
                before = text
                if text.strip():
                    yield check_turn(replace(turn, text=text, id=id_), f"message {number}")


def _digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:24]
