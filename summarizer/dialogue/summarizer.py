"""Summarize conversations and documents of any length, with the speakers' own names."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from gieok.summarizer.dialogue.emoticons import without_emoticons
from gieok.summarizer.dialogue.grounding import grounded
from gieok.summarizer.dialogue.parts import parts
from gieok.summarizer.dialogue.script import Script, quoted
from gieok.summarizer.errors import InputError
from gieok.summarizer.methods.weights import find_weights
from gieok.summarizer.methods.writer import Lines, load_writer
from gieok.summarizer.text import FOREIGN_LETTERS, foreign_letters
from gieok.summarizer.transcripts import Transcript, parse_transcripts, read_transcripts
from gieok.summarizer.turn import Turn

if TYPE_CHECKING:
    from gieok.summarizer.methods.bertsum.extractor import Extractor

SHIPPED = Path(__file__).parent / "weights"
# Few training dialogues are longer, and a summary is no longer for a longer one.
_PART_TOKENS = 512
_EXTRACT_CHARS, _EXTRACT_SENTENCES = 2000, 3
_MOST_UNREAD_SHARE = 0.1


class Summarizer:
    def __init__(
        self,
        model: str | Path | None = None,
        *,
        method: str | None = None,
        fallback: str | Path | None = None,
        check: bool = True,
        full_precision: bool = False,
    ) -> None:
        """Load a method's shipped weights, or those of a folder or hub name.

        The BERTSUM `fallback` takes what the model cannot read, and what fails the `check` for
        invented names and numbers.
        """
        # The hub's client is slow to import, and much of the package has no need of it.
        from gieok.summarizer.dialogue.style import Style

        name, method = find_weights(model, method, SHIPPED)
        if fallback is not None:  # a bad one is refused now, not at the first text that needs it
            find_weights(fallback, "bertsum", SHIPPED)
        self._extracting = name if method == "bertsum" else fallback
        self._writer = load_writer(name, method, full_precision=full_precision)
        self._style, self._check, self._full_precision = Style.load(name), check, full_precision

    def summarize(self, conversation: Iterable[Turn] | Transcript | str | Path) -> str:
        """Summarize turns, several lines of text, or the file at a path.

        A long one gets a line for each of its parts.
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
        cut = [(row, s) for row, t in enumerate(transcripts) for s in self._scripts(t.turns)]
        made: dict[int, str] = {}
        for number, text in self._written([(transcripts[row], script) for row, script in cut]):
            made[number] = text or self._extract(cut[number][1])
            on_progress(len(made), len(cut))
        summaries: list[list[str]] = [[] for _ in transcripts]
        for number, (row, _) in enumerate(cut):
            summaries[row].append(made[number])
        return ["\n".join(lines) for lines in summaries]

    def _written(self, cut: Sequence[tuple[Transcript, Script]]) -> Iterator[tuple[int, str]]:
        """Each part's number and its summary, which is empty where the model has none."""
        readable: list[tuple[int, Script]] = []
        sources: list[Lines] = []
        for number, (transcript, script) in enumerate(cut):
            if (seen := self._readable(script)) is None:
                yield number, ""
            else:
                readable.append((number, seen))
                sources.append(
                    [*(self._style.heading(transcript) if self._style else ()), *seen.lines]
                )
        for index, texts in self._writer.write(sources) if self._writer else ():
            number, seen = readable[index]
            named = [*map(seen.named, texts)]
            yield number, grounded(named, seen.turns) if self._check else named[0]

    @cached_property
    def _extractor(self) -> "Extractor":
        from gieok.summarizer.methods.bertsum.extractor import Extractor

        name, _ = find_weights(self._extracting, "bertsum", SHIPPED)
        return Extractor(name, full_precision=self._full_precision)

    def _extract(self, script: Script) -> str:
        from gieok.summarizer.methods.bertsum.extractor import choose

        said, lines = Script(script.turns).sentences()
        chances = self._extractor.chances(lines)
        chosen = choose([turn.text for turn in said], chances, _EXTRACT_SENTENCES)
        return quoted(_closed(said[index]) for index in chosen)

    def _scripts(self, turns: Sequence[Turn]) -> list[Script]:
        for number, turn in enumerate(turns, 1):
            if not (isinstance(turn, Turn) and {type(turn.speaker), type(turn.text)} == {str}):
                raise InputError(f"turn {number} must be a Turn whose speaker and text are str")
        style = self._style
        return self._cut(without_emoticons(turns) if style and style.strip_emoticons else turns)

    def _cut(self, turns: Sequence[Turn]) -> list[Script]:
        script_of = partial(Script, numbered=self._style is not None)
        whole, writer = script_of(turns), self._writer
        if not whole.turns:
            return []
        if writer is None or self._readable(whole) is None:
            return [*map(Script, parts(whole.turns, lambda t: len(quoted([t])), _EXTRACT_CHARS))]
        if writer.length(*whole.lines) <= writer.window * 7 // 8:
            return [whole]
        room = min(_PART_TOKENS, writer.window // 2)
        cut = list(parts(whole.turns, lambda turn: writer.length(*script_of([turn]).lines), room))
        if len(cut) == 1:
            raise InputError("a speaker's name is too long for the model's window")
        return [script for part in cut for script in self._cut(part)]

    def _readable(self, script: Script) -> Script | None:
        """Without the odd word in an alphabet that the model lacks. None where there are many."""
        if self._writer is None:
            return None
        foreign = foreign_letters(" ".join(script.lines))
        if self._writer.reads(foreign):
            return script
        if len(foreign) > _MOST_UNREAD_SHARE * sum(len(turn.text) for turn in script.turns):
            return None
        turns = [replace(turn, text=FOREIGN_LETTERS.sub("", turn.text)) for turn in script.turns]
        return Script(turns)


def _closed(turn: Turn) -> Turn:
    """A document's heading would run into the next sentence, which has no label."""
    return turn if turn.speaker or not turn.text[-1].isalnum() else Turn("", f"{turn.text}.")
