"""Quick stand-ins for the models, whose results a test can work out."""

import threading
import zlib

import numpy as np

from gieok.agent import Decoding, EndpointError
from gieok.agent.model.instruct.messages import MessageBuilder
from gieok.agent.model.replier import Outcome
from gieok.summarizer.text import sentences, terms


class Summarizer:
    """Writes a fact for each sentence, once the test lets it go."""

    def __init__(self):
        self.started, self.go, self.seen = threading.Event(), threading.Event(), []

    def facts(self, turns, on_token):
        self.started.set()
        assert self.go.wait(30)
        self.seen += turns
        return [[f"So: {part}" for part in sentences(text)] for text, _ in turns]


class Judge:
    """Takes one home for the end of another, and nothing else."""

    def tell(self, texts):
        return np.zeros(len(texts))

    def replaces(self, pairs):
        return np.array([all("home is" in text for text in pair) for pair in pairs], float)


class Embedder:
    """A bag of words."""

    fingerprint = "stand-in"

    def __call__(self, texts):
        vectors = np.full((len(texts), 64), 1e-3, np.float32)
        for vector, text in zip(vectors, texts, strict=True):
            for term in terms(text):
                vector += np.random.default_rng(zlib.crc32(term.encode())).normal(size=64)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


class Model:
    """Writes the same reply to all, once the test lets it go."""

    PIECES = ["Good", " day.", " Bye."]  # noqa: RUF012
    name, decoding, prompts = "stand-in", Decoding(), MessageBuilder(4096)

    def __init__(self):
        self.started, self.dropped = threading.Semaphore(0), threading.Semaphore(0)
        self.go, self.contexts, self.error_after = threading.Event(), [], None

    def speaks(self, message):
        return True

    def stream(self, context, decoding, key=None):
        self.contexts.append(context)
        self.started.release()
        try:
            while not self.go.wait(0.01):
                yield ""
        except GeneratorExit:
            self.dropped.release()
            raise
        pieces = self.PIECES[: decoding.max_tokens]
        for number, piece in enumerate(pieces):
            if number == self.error_after:
                raise EndpointError("it fell over")
            yield piece
        return Outcome((), 7, len(pieces), cut_short=pieces != self.PIECES)

    def forget(self, key):
        pass
