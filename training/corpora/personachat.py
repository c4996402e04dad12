"""PERSONA-CHAT in the forms that it is published in."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

from gieok.summarizer.text import one_line
from gieok.training.corpora.dialogue import Dialogue, dialogue_of

_OWN_PERSONA = "your persona:"
_PARTNER_PERSONA = "partner's persona:"
_PERSONA_SENTENCES = 5


def parse_convai2(text: str) -> Iterator[Dialogue]:
    """ParlAI text: numbered lines of message, reply, reward and candidates, parted by tabs."""
    episodes: list[list[str]] = []
    for line_number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            continue
        number, _, rest = line.strip(" ").partition(" ")
        if not number.isdigit():
            raise ValueError(f"line {line_number} does not start with a turn number")
        if int(number) == 1 or not episodes:
            episodes.append([])
        if "\t" not in rest and not rest.lower().startswith((_OWN_PERSONA, _PARTNER_PERSONA)):
            raise ValueError(f"line {line_number} has no tab between message and reply")
        episodes[-1].append(rest)
    for lines in episodes:
        messages, distractors = [], []
        for line in lines:
            if not line.lower().startswith((_OWN_PERSONA, _PARTNER_PERSONA)):
                message, reply, _, listed, *_ = [*map(str.strip, line.split("\t")), "", ""]
                candidates = [c.strip() for c in listed.split("|")] if listed else []
                if reply in candidates:
                    candidates.remove(reply)
                messages += [message, reply]
                distractors.append(candidates)
        yield dialogue_of(_sentences_after(_OWN_PERSONA, lines), messages, distractors=distractors)


def is_two_sided(text: str) -> bool:
    return (
        text.lstrip()[: len(_PARTNER_PERSONA)].lower().startswith((_PARTNER_PERSONA, _OWN_PERSONA))
    )


def parse_two_sided(text: str) -> Iterator[Dialogue]:
    """Both personas, then a numbered line for each message. Each speaker is the agent in turn."""
    lines = [line.strip() for line in text.split("\n") if line.strip()]
    runs = [list(run) for _, run in groupby(lines, key=lambda line: line[0].isdigit())]
    if len(runs) % 2:
        raise ValueError("the last personas have no messages")
    for personas, numbered in zip(runs[::2], runs[1::2], strict=True):
        personas = [line.partition("\t")[0] for line in personas]
        sides = [_sentences_after(label, personas) for label in (_PARTNER_PERSONA, _OWN_PERSONA)]
        if sum(map(len, sides)) < len(personas):
            raise ValueError(f"a line near {personas[0]!r} is neither a persona nor a message")
        messages = [line.split(maxsplit=1)[1].partition("\t")[0] for line in numbered]
        group = " ".join(sorted(sides[1]))
        yield dialogue_of(sides[1], messages, group=group)
        yield dialogue_of(sides[0], ["", *messages], group=group)


def parse_persona_pairs(pairs: Iterable[Sequence[str]]) -> Iterator[Dialogue]:
    """Pairs of a persona sentence and a reply that expresses it. Neighbours form a persona."""
    replies: dict[str, list[str]] = defaultdict(list)
    for sentence, reply in pairs:
        replies[sentence].append(reply)
    known = list(replies)
    for start in range(0, len(known), _PERSONA_SENTENCES):
        persona = known[start : start + _PERSONA_SENTENCES]
        said = dict.fromkeys(reply for sentence in persona for reply in replies[sentence])
        alone = [dialogue_of(persona, ["", reply]) for reply in said]
        yield Dialogue(tuple(dialogue.exchanges[0] for dialogue in alone), alone[0].group)


def parse_utterances(record: dict[str, Any]) -> Dialogue:
    """TransferTransfo's JSON: each utterance has its history, and candidates, the reply last."""
    exchanges = []
    for utterance in record["utterances"]:
        *wrong, reply = utterance["candidates"]
        history = utterance["history"]
        messages = [""] * (1 - len(history) % 2) + [*history, reply]
        last = dialogue_of(record["personality"], messages).exchanges[-1]
        exchanges.append(replace(last, distractors=tuple(map(one_line, wrong))))
    return Dialogue(tuple(exchanges), " ".join(sorted(record["personality"])))


def parse_xpersona(record: dict[str, Any]) -> Dialogue:
    messages = [line for message, reply in record["dialogue"] for line in (message, reply)]
    return dialogue_of(record["persona"], messages)


def _sentences_after(label: str, lines: Iterable[str]) -> list[str]:
    return [line[len(label) :].strip() for line in lines if line.lower().startswith(label)]
