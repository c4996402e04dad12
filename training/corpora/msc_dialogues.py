"""Multi-Session Chat meetings, in which the replier remembers facts about the user."""

from typing import Any

from gieok.agent.model.prompt import Recalled
from gieok.summarizer.text import sentences, terms
from gieok.training.corpora.dialogue import Dialogue, dialogue_of

_MEMORIES = 2


def parse_msc(record: dict[str, Any], *, to_train: bool) -> list[Dialogue]:
    """A record of a dialogue file or a summary file. The second speaker is the agent.

    `to_train` also casts the first speaker as the agent, and recalls the facts that a reply goes on
    to use, which teaches their use.
    """
    said = [turn["text"] for turn in record["dialog"]]
    if "personas" in record:
        personas = known = [sentences("\n".join(side)) for side in record["personas"]]
        group = record["metadata"]["initial_data_id"]
    else:
        personas, known = record["init_personachat"]["init_personas"], [[], []]
        group = record["initial_data_id"]
    dialogues = []
    for agent in (1, 0) if to_train else (1,):
        messages = said if agent else ["", *said]
        memories = [
            _related(known[1 - agent], f"{message} {reply}" if to_train else message)
            for message, reply in zip(messages[::2], messages[1::2], strict=False)
        ]
        dialogues.append(dialogue_of(personas[agent], messages, group=group, memories=memories))
    return dialogues


def _related(facts: list[str], exchange: str) -> list[Recalled]:
    """The facts that share a word with the exchange stand in for a search."""
    topic = set(terms(exchange))
    return [Recalled(fact) for fact in facts if topic.intersection(terms(fact))][:_MEMORIES]
