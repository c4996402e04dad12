"""Multi-Session Chat meetings, in which the replier remembers facts about the user."""

from typing import Any

from gieok.agent.model.prompt import Recalled
from gieok.summarizer.text import sentences, terms
from gieok.training.corpora.dialogue import Dialogue, dialogue_of

_MEMORIES = 2


def parse_msc(record: dict[str, Any], *, with_hindsight: bool) -> Dialogue:
    """A record of a dialogue file or a summary file. The second speaker is the agent.

    `with_hindsight` also recalls the facts that the reply goes on to use, which teaches their use.
    """
    messages = [turn["text"] for turn in record["dialog"]]
    if "personas" in record:
        known, persona = (sentences("\n".join(side)) for side in record["personas"])
        group = record["metadata"]["initial_data_id"]
    else:
        known, persona = [], record["init_personachat"]["init_personas"][1]
        group = record["initial_data_id"]
    memories = [
        _related(known, f"{message} {reply}" if with_hindsight else message)
        for message, reply in zip(messages[::2], messages[1::2], strict=False)
    ]
    return dialogue_of(persona, messages, group=group, memories=memories)


def _related(facts: list[str], exchange: str) -> list[Recalled]:
    """The facts that share a word with the exchange stand in for a search."""
    topic = set(terms(exchange))
    return [Recalled(fact) for fact in facts if topic.intersection(terms(fact))][:_MEMORIES]
