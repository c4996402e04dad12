"""What the summarizers learn from: whole dialogues, or single turns and their facts."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from gieok.summarizer.dialogue.emoticons import without_emoticons
from gieok.summarizer.dialogue.script import Script
from gieok.summarizer.dialogue.style import Style
from gieok.summarizer.text import one_line
from gieok.summarizer.transcripts import Transcript, read_transcripts
from gieok.training.corpora.msc_facts import learnable, marked_turns, read_meetings

# Dropping unsupported facts leaves mostly silent turns, and a model that learns to say nothing.
_SILENT_PER_FACT = 0.4


@dataclass(frozen=True)
class Example:
    lines: tuple[str, ...]
    summary: str
    group: str
    opens_with_context: bool = False  # a first line that is only there to be read


@dataclass(frozen=True)
class Corpus:
    dialogues: list[Example]  # to denoise, which needs no summary
    summarized: list[Example]
    style: Style | None = None

    def texts(self) -> list[str]:
        lines = [line for example in self.dialogues for line in example.lines]
        return lines + [example.summary for example in self.summarized]


def dialogue_corpus(files: Sequence[Path], without: Sequence[Path], style: Style) -> Corpus:
    """Dialogues that are also in the files `without` are left out."""

    def read(paths: Sequence[Path]) -> list[Transcript]:
        return [found for path in paths for found in read_transcripts(path, need_times=False)]

    def key(transcript: Transcript) -> str:
        return "".join("".join(turn.text for turn in transcript.turns).casefold().split())

    corpus, excluded = Corpus([], [], style), set(map(key, read(without)))
    for transcript in read(files):
        turns, group = transcript.turns, key(transcript)
        script = Script(without_emoticons(turns) if style.strip_emoticons else turns)
        if script.lines and group not in excluded:
            heading = style.heading(transcript)
            lines = (*heading, *script.lines)
            corpus.dialogues.append(Example(tuple(script.lines), "", group))
            summaries = map(script.numbered, transcript.summaries)
            corpus.summarized.extend(
                Example(lines, text, group, bool(heading)) for text in summaries
            )
    return corpus


def fact_corpus(files: Sequence[Path], seed: int, *, to_extract: bool = False) -> Corpus:
    """An extract cannot invent, so it may learn from every turn."""
    meetings = [meeting for path in files for meeting in read_meetings(path)]
    dialogues = [Example(tuple(map(one_line, m.texts)), "", m.pair) for m in meetings]
    marked = marked_turns if to_extract else learnable
    turns = [Example(s.lines, facts, m.pair, True) for m in meetings for s, facts in marked(m)]
    if to_extract:
        return Corpus(dialogues, turns)
    speaking = [example for example in turns if example.summary]
    silent = [example for example in turns if not example.summary]
    random.Random(seed).shuffle(silent)
    return Corpus(dialogues, speaking + silent[: round(len(speaking) * _SILENT_PER_FACT)])
