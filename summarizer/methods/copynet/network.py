"""The network. Input feeding and copying can each be left out, to measure what they earn."""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention as attention

from gieok.summarizer.methods.copynet.vocabulary import PAD, UNKNOWN

WEIGHTS_FILE = "model.safetensors"
WINDOW = 1024
_DROPOUT = 0.2


@dataclass(frozen=True)
class Design:
    width: int
    input_feeding: bool
    copy: bool


class Encoded(NamedTuple):
    ids: Tensor
    states: Tensor


class State(NamedTuple):
    recurrent: Tensor
    last: Tensor  # the layer that words are scored from, which has seen the attention's result


class CopyNet(nn.Module):
    def __init__(self, vocabulary: int, design: Design) -> None:
        super().__init__()
        self.design, width, half = design, design.width, design.width // 2
        fed = width * design.input_feeding
        self.embedding, self.dropout = nn.Embedding(vocabulary, half), nn.Dropout(_DROPOUT)
        self.rightward, self.leftward = (nn.GRU(half, half, batch_first=True) for _ in range(2))
        self.query = nn.Linear(half + width + fed, width)
        self.cell = nn.GRUCell(half + width + fed, width)
        self.last = nn.Linear(2 * width, width)
        self.to_word = nn.Linear(width, half)
        self.word_bias = nn.Parameter(torch.zeros(vocabulary))
        self.to_copy = nn.Linear(width, width) if design.copy else None
        nn.init.normal_(self.embedding.weight, std=half**-0.5)

    def embed(self, ids: Tensor) -> Tensor:
        known = ids.masked_fill(ids >= self.embedding.num_embeddings, UNKNOWN)
        vectors: Tensor = self.dropout(self.embedding(known) * self.embedding.embedding_dim**0.5)
        return vectors

    def encode(self, ids: Tensor) -> tuple[Encoded, State]:
        # Each row is reversed within its length. Packed rows train several times slower on a CPU.
        last, width = (ids != PAD).sum(1) - 1, ids.size(1)
        mirror = (last[:, None, None] - torch.arange(width, device=ids.device)[:, None]) % width
        embedded = self.embed(ids)
        rightward = self.rightward(embedded)[0]
        leftward = self.leftward(embedded.take_along_dim(mirror, 1))[0].take_along_dim(mirror, 1)
        ends = torch.cat([rightward.take_along_dim(mirror[:, :1], 1), leftward[:, :1]], 2)[:, 0]
        return Encoded(ids, torch.cat([rightward, leftward], 2)), State(ends, ends * 0)

    def step(self, word: Tensor, state: State, source: Encoded) -> State:
        """`word` is the embedding of the one before."""
        given = torch.cat([word, state.last], 1) if self.design.input_feeding else word
        query = self.query(torch.cat([given, state.recurrent], 1))
        states, seen = source.states[:, None], source.ids[:, None, None] != PAD
        context = attention(query[:, None, None], states, states, seen, scale=1.0)[:, 0, 0]
        recurrent = self.cell(torch.cat([given, context], 1), state.recurrent)
        return State(recurrent, self.dropout(self.last(torch.cat([recurrent, context], 1)).tanh()))

    def probabilities(self, last: Tensor, source: Encoded, wanted: Tensor) -> Tensor:
        """A row for each step that is `wanted`, over the vocabulary and then the lent words.

        One softmax spans the vocabulary and the source's positions, and a word gets the sum of
        its own entry and those of its positions.
        """
        size = self.embedding.num_embeddings
        generated = self.to_word(last[wanted]) @ self.embedding.weight.T + self.word_bias
        if self.to_copy is None:
            return torch.softmax(generated.float(), 1)
        ids = source.ids[:, None].expand(-1, last.size(1), -1)[wanted]
        copied = (last @ self.to_copy(source.states).tanh().mT)[wanted]
        both = torch.cat([generated, copied.masked_fill(ids == PAD, -1e9)], 1).float().softmax(1)
        words = nn.functional.pad(both[:, :size], (0, max(int(ids.max()) + 1 - size, 0)))
        return words.scatter_add(1, ids, both[:, size:])
