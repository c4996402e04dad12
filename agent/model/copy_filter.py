"""The n-gram filter: no copying of the persona or the history, unless it is to state a fact."""

from collections.abc import Iterable, Sequence

from gieok.agent.model.prompt import Context, Prompts
from gieok.summarizer.text import asks, is_question, sentences, terms

_START = -1  # counts as a token, so that replies do not all open with "What kind of"


class CopyFilter:
    def __init__(self, context: Context, prompts: Prompts, size: int) -> None:
        self._prompts, self._size = prompts, size
        self._openings = {id_ for text in context.unlike for id_ in prompts.text_ids(text)[:1]}
        own = context.history[::-2]
        if asks(context.message):
            # The right answer may be one that was given before. Asking the same again never is.
            sources = [part for reply in own for part in sentences(reply) if is_question(part)]
            self._repeats = set()
        else:
            sources = [*context.persona, *context.history, context.message]
            self._repeats = {tuple(prompts.text_ids(reply)) for reply in own}
        self._copied = {gram for text in sources for gram in self._grams(prompts.text_ids(text))}
        told = [*context.persona, *context.history[-2::-2], context.message]
        told += [memory.text for memory in context.memories]
        # Blocking the last word of "I live in Leeds" would only make the model pick another city.
        fact_words = {word for text in told for word in text.split() if terms(word)}
        self._fact_starts = {id_ for word in fact_words for id_ in prompts.text_ids(word)[:1]}

    def allows(self, reply: tuple[int, ...], token: int) -> bool:
        if token == self._prompts.end_id:
            return reply not in self._repeats
        if not reply and token in self._openings:
            return False
        if not self._size:
            return True
        gram = (_START, *reply, token)[-self._size :]
        if gram in self._grams(reply):
            return False
        if gram not in self._copied or token in self._fact_starts:
            return True
        piece = self._prompts.text_of([*reply, token]).rpartition(" ")[2]
        starts_word = piece == self._prompts.text_of([token]) and piece.isalpha()
        return not starts_word

    def _grams(self, ids: Sequence[int]) -> Iterable[tuple[int, ...]]:
        ids = (_START, *ids)
        return zip(*(ids[offset:] for offset in range(self._size)), strict=False)
