"""Summarize conversations of any length, with the speakers' own names."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from gieok.summarizer.dialogue.extractive import extract
from gieok.summarizer.dialogue.grounding import grounded
from gieok.summarizer.dialogue.script import Script, parts, without_emoticons
from gieok.summarizer.errors import InputError
from gieok.summarizer.transcripts import Transcript, parse_transcripts, read_transcripts
from gieok.summarizer.turn import Turn

SHIPPED = Path(__file__).parent / "weights"
# Few training dialogues are longer, and a summary is no longer for a longer one.
_PART_TOKENS = 512
_EXTRACT_CHARS = 2000
_BEYOND_LATIN = re.compile(r"[^\W\d_\x00-\u024f\u1e00-\u1eff]+")
_MOST_UNREAD_SHARE = 0.1


class Summarizer:
    def __init__(self, model: str | Path | None = None, *, full_precision: bool = False) -> None:
        """Load the shipped weights, or those of a folder or hub name."""
        # The hub's client is slow to import, and much of the package has no need of it.
        from gieok.summarizer.dialogue.model import DialogueModel

        name = str(SHIPPED if model is None else model)
        self._model = DialogueModel(name, full_precision=full_precision)

    def summarize(self, conversation: Iterable[Turn] | Transcript | str | Path) -> str:
        """Summarize turns, several lines of text, or the file at a path.

        A long conversation gets a line for each of its parts.
        """
        if isinstance(conversation, str | Path):
            read = parse_transcripts if "\n" in str(conversation) else read_transcripts
            conversation, *others = read(str(conversation), need_times=False)
            if others:
                raise InputError(f"it holds {len(others) + 1} conversations: use summarize_all")
        if not isinstance(conversation, Transcript):
            conversation = Transcript(tuple(conversation))
        return self.summarize_all([conversation])[0]

    def summarize_all(
        self,
        transcripts: Sequence[Transcript],
        on_progress: Callable[[int, int], object] = lambda done, total: None,
    ) -> list[str]:
        """Faster than one by one. `on_progress` is told how many of the parts are done."""
        scripts = [(row, s) for row, t in enumerate(transcripts) for s in self._scripts(t.turns)]
        readable = [(n, seen) for n, (_, s) in enumerate(scripts) if (seen := self._readable(s))]
        sources = [self._source(transcripts[scripts[n][0]], seen) for n, seen in readable]
        written = {}
        for done, (index, texts) in enumerate(self._model.candidates(sources), 1):
            number, seen = readable[index]
            written[number] = grounded([seen.named(text) for text in texts], seen.turns)
            on_progress(done, len(sources))
        summaries: list[list[str]] = [[] for _ in transcripts]
        for number, (row, script) in enumerate(scripts):
            summaries[row].append(written.get(number) or extract(script.turns))
        return ["\n".join(lines) for lines in summaries]

    def _scripts(self, turns: Sequence[Turn]) -> list[Script]:
        for number, turn in enumerate(turns, 1):
            if not (isinstance(turn, Turn) and {type(turn.speaker), type(turn.text)} == {str}):
                raise InputError(f"turn {number} must be a Turn whose speaker and text are str")
        style = self._model.style
        return self._cut(without_emoticons(turns) if style and style.strip_emoticons else turns)

    def _cut(self, turns: Sequence[Turn]) -> list[Script]:
        whole, codec = Script(turns, numbered=self._model.style is not None), self._model.codec
        if not whole.turns:
            return []
        if self._readable(whole) is None:
            return [Script(part) for part in parts(whole.turns, len, _EXTRACT_CHARS)]
        if len(codec.encode(*whole.lines)) <= codec.window * 7 // 8:
            return [whole]
        room = min(_PART_TOKENS, codec.window // 2)
        cut = list(parts(whole.turns, lambda text: len(codec.ids(text)), room))
        if len(cut) == 1:
            raise InputError("a speaker's name is too long for the model's window")
        return [script for part in cut for script in self._cut(part)]

    def _readable(self, script: Script) -> Script | None:
        """Without the odd word in an alphabet that the model lacks. None where there are many."""
        foreign = "".join(_BEYOND_LATIN.findall(" ".join(script.lines)))
        if self._model.codec.reads(foreign):
            return script
        if len(foreign) > _MOST_UNREAD_SHARE * sum(len(turn.text) for turn in script.turns):
            return None
        turns = [replace(turn, text=_BEYOND_LATIN.sub("", turn.text)) for turn in script.turns]
        return Script(turns)

    def _source(self, transcript: Transcript, script: Script) -> list[int]:
        style = self._model.style
        return self._model.codec.encode(
            *(style.heading(transcript) if style else ()), *script.lines
        )
