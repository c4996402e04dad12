"""Write summaries with the network, by beam search."""

from collections.abc import Sequence
from typing import Any

import torch
from safetensors.torch import load_file

from gieok.summarizer.hub import loading, model_file
from gieok.summarizer.methods.copynet.network import (
    WEIGHTS_FILE,
    WINDOW,
    CopyNet,
    Design,
    Encoded,
    State,
)
from gieok.summarizer.methods.copynet.vocabulary import END, SPECIAL, START, Vocabulary
from gieok.summarizer.methods.weights import method_settings
from gieok.summarizer.methods.writer import (
    BEAMS,
    LONGEST_SUMMARY,
    Lines,
    OnToken,
    Written,
    mostly_in,
)

_NEVER_WRITTEN = [id_ for id_ in SPECIAL if id_ != END]


class CopyNetWriter:
    """It runs on the CPU, where its small steps are no slower."""

    window = WINDOW

    def __init__(self, name: str) -> None:
        settings = method_settings(name)
        with loading(name):
            self._vocabulary = Vocabulary(settings["words"])
            self._network = CopyNet(len(self._vocabulary), Design(**settings["design"])).eval()
            self._network.load_state_dict(load_file(model_file(name, WEIGHTS_FILE)))
        self._alphabet = set("".join(self._vocabulary.words))

    def length(self, *lines: str) -> int:
        return len(self._vocabulary.source(lines).ids)

    def reads(self, letters: str) -> bool:
        return mostly_in(self._alphabet, letters)

    def write(self, sources: Sequence[Lines], on_token: OnToken = None, **search: Any) -> Written:
        for index, (ids, lent) in enumerate(map(self._vocabulary.source, sources)):
            beams = beam_search(self._network, ids[:WINDOW], on_token, **search)
            yield index, [self._vocabulary.text(beam, lent) for beam in beams]


@torch.inference_mode()
def beam_search(
    network: CopyNet,
    ids: list[int],
    on_token: OnToken = None,
    num_beams: int = BEAMS,
    no_repeat_ngram_size: int = 3,
    max_length: int = LONGEST_SUMMARY,
) -> list[list[int]]:
    """The beams, by their mean log-probability. One that ends gives up its place."""
    encoded, state = network.encode(torch.tensor([ids]))
    live, totals = [[START]], torch.zeros(1)
    ended: list[tuple[float, list[int]]] = []
    while live:
        if on_token:
            on_token()
        source = Encoded(
            encoded.ids.expand(len(live), -1), encoded.states.expand(len(live), -1, -1)
        )
        state = network.step(network.embed(torch.tensor([b[-1] for b in live])), state, source)
        wanted = torch.ones(len(live), 1, dtype=torch.bool)
        scores = network.probabilities(state.last[:, None], source, wanted).log() + totals[:, None]
        for row, beam in enumerate(live):
            scores[row, _NEVER_WRITTEN + _repeating(beam, no_repeat_ngram_size)] = -torch.inf
        room = min(num_beams - len(ended), int(scores.isfinite().sum()))
        best, places = scores.flatten().topk(room)
        going = []
        for total, place in zip(best.tolist(), places.tolist(), strict=True):
            row, word = divmod(place, scores.size(1))
            if word == END or len(live[row]) >= max_length:
                ended.append((total / len(live[row]), [*live[row][1:], word]))
            else:
                going.append((row, [*live[row], word], total))
        rows, live = [row for row, _, _ in going], [beam for _, beam, _ in going]
        totals = torch.tensor([total for _, _, total in going])
        state = State(state.recurrent[rows], state.last[rows])
    return [beam for _, beam in sorted(ended, reverse=True)] or [[]]


def _repeating(beam: list[int], size: int) -> list[int]:
    """The words that would repeat an n-gram of that size."""
    tail = beam[len(beam) - size + 1 :]
    ends = range(size - 1, len(beam)) if size else ()
    return [beam[end] for end in ends if beam[end - size + 1 : end] == tail]
