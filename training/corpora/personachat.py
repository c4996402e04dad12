"""PERSONA-CHAT in the forms that it is published in."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from gieok.summarizer.text import one_line
from gieok.training.corpora.dialogue import Dialogue, dialogue_of

_OWN_PERSONA = "your persona:"
_PARTNER_PERSONA = "partner's persona:"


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
        persona, messages, distractors = [], [], []
        for line in lines:
            if line.lower().startswith(_OWN_PERSONA):
                persona.append(line[len(_OWN_PERSONA) :].strip())
            elif not line.lower().startswith(_PARTNER_PERSONA):
                message, reply, _, listed, *_ = [*map(str.strip, line.split("\t")), "", ""]
                candidates = [c.strip() for c in listed.split("|")] if listed else []
                if reply in candidates:
                    candidates.remove(reply)
                messages += [message, reply]
                distractors.append(candidates)
        yield dialogue_of(persona, messages, distractors=distractors)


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
