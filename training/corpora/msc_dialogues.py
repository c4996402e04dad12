"""Multi-Session Chat meetings, in which the replier remembers facts about the user."""

from collections.abc import Iterator

from gieok.agent.model.prompt import Recalled
from gieok.summarizer.text import sentences, terms
from gieok.training.corpora.dialogue import Dialogue, dialogue_of
from gieok.training.corpora.files import json_lines

_MEMORIES = 2


def parse_msc(text: str) -> Iterator[Dialogue]:
    """Read dialogue files and summary files. The second speaker is the agent."""
    for record in json_lines(text):
        messages = [turn["text"] for turn in record["dialog"]]
        if "personas" in record:
            known, persona = (sentences("\n".join(side)) for side in record["personas"])
            group = record["metadata"]["initial_data_id"]
        else:
            known, persona = [], record["init_personachat"]["init_personas"][1]
            group = record["initial_data_id"]
        pairs = zip(messages[::2], messages[1::2], strict=False)
        memories = [_related(known, f"{message} {reply}") for message, reply in pairs]
        yield dialogue_of(persona, messages, group=group, memories=memories)


def _related(facts: list[str], exchange: str) -> list[Recalled]:
    """The facts that share a word with the exchange stand in for a search."""
    topic = set(terms(exchange))
    return [Recalled(fact) for fact in facts if topic.intersection(terms(fact))][:_MEMORIES]
