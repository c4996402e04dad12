"""The sentences of a long persona that bear on a message."""

import re
import threading
from collections import OrderedDict
from collections.abc import Callable, Sequence

import numpy as np

from gieok.agent.memory.models import DEFAULT_EMBEDDER, shared_embedder
from gieok.agent.memory.records import Vectors
from gieok.agent.personas.persona import Persona
from gieok.summarizer.text import terms

_VECTORS_KEPT = 20_000  # 30 MB
_TRIED = 400
_WEIGHT_OF_WORDS = 0.25
_ADDRESS = {"you": "I", "your": "my", "yours": "mine", "yourself": "myself", "u": "I", "ur": "my"}
_ADDRESSING = re.compile(rf"\b(?:{'|'.join(_ADDRESS)})\b", re.IGNORECASE)
_vectors: OrderedDict[str, Vectors] = OrderedDict()
_lock = threading.Lock()


def relevant_sentences(
    persona: Persona, message: str, fit: Callable[[Sequence[str]], bool]
) -> tuple[str, ...]:
    """All that `fit`, or else the first and the nearest to the message, in their own order."""
    if fit(said := persona.sentences):
        return said
    query = _ADDRESSING.sub(lambda found: _ADDRESS[found[0].lower()], message)
    # Its name is in most sentences of a card, and would make them all alike.
    names = "|".join(map(re.escape, dict.fromkeys([persona.name, *persona.name.split()[:1]])))
    own = [_in_first_person(text, names) if persona.name else text for text in said]
    scores = _embedded(own) @ shared_embedder(DEFAULT_EMBEDDER)([query])[0]
    held = [set(terms(text)) for text in own]
    for term in set(terms(query)):
        holders = np.array([term in some for some in held])
        scores += holders * _WEIGHT_OF_WORDS / max(holders.sum(), 1) ** 0.5
    chosen = [0]
    for index in (int(index) for index in np.argsort(-scores)[:_TRIED] if index):
        if fit([said[n] for n in (*chosen, index)]):
            chosen.append(index)
        elif len(chosen) > 1:
            break
    return tuple(said[index] for index in sorted(chosen))


def _in_first_person(text: str, names: str) -> str:
    return re.sub(rf"\b(?:{names})(['\u2019]s)?\b", lambda found: "my" if found[1] else "I", text)


def _embedded(texts: Sequence[str]) -> Vectors:
    """Kept by sentence, as a front end's system message changes a little with each request."""
    with _lock:
        known = {text: _vectors[text] for text in texts if text in _vectors}
    new = [text for text in dict.fromkeys(texts) if text not in known]
    known |= {t: v.copy() for t, v in zip(new, shared_embedder(DEFAULT_EMBEDDER)(new), strict=True)}
    with _lock:
        for text, vector in known.items():
            _vectors[text] = vector
            _vectors.move_to_end(text)
        while len(_vectors) > _VECTORS_KEPT:
            _vectors.popitem(last=False)
    return np.stack([known[text] for text in texts])
