"""The form that every chat corpus is read into."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from gieok.agent.model.prompt import Context, Recalled
from gieok.summarizer.text import one_line, sentences

_SILENCE = "__SILENCE__"
_ATTACHED = re.compile(r"\w[,.?!]")
_SPACED = re.compile(r" [,.?!]")


@dataclass(frozen=True)
class Exchange:
    context: Context
    reply: str
    distractors: tuple[str, ...] = ()


@dataclass(frozen=True)
class Dialogue:
    """Exchanges that share a persona."""

    exchanges: tuple[Exchange, ...]
    group: str  # dialogues of one group stay on one side of the validation split


def dialogue_of(
    persona: Sequence[str],
    messages: Sequence[str],
    *,
    group: str | None = None,
    distractors: Sequence[Sequence[str]] = (),
    memories: Sequence[Sequence[Recalled]] = (),
    as_typed: bool = False,
) -> Dialogue:
    """`messages` alternate, the user first. Distractors and memories have a row for each reply.

    Lower-case text with spaced punctuation is marked as PERSONA-CHAT's style, which users never
    get, unless it is `as_typed`.
    """
    if not all(isinstance(text, str) for text in (*persona, *messages)):
        raise TypeError("a message or a persona sentence is null, or is not text")
    persona = sentences(persona) if isinstance(persona, str) else list(map(one_line, persona))
    lines = ["" if message == _SILENCE else one_line(message) for message in messages]
    text = " ".join(lines)
    tokenized = text.islower() and len(_ATTACHED.findall(text)) <= len(_SPACED.findall(text))
    exchanges = []
    for turn in range(len(lines) // 2):
        context = Context(
            persona=tuple(persona),
            message=lines[2 * turn],
            history=tuple(lines[0 if lines[0] else 1 : 2 * turn]),
            memories=tuple(memories[turn]) if memories else (),
            tokenized=tokenized and not as_typed,
        )
        wrong = tuple(distractors[turn]) if distractors else ()
        exchanges.append(Exchange(context, lines[2 * turn + 1], wrong))
    return Dialogue(tuple(exchanges), group or " ".join(sorted(persona)) or text)
