"""A BART in CTranslate2."""

import os
from collections.abc import Callable, Sequence

import ctranslate2

from gieok.summarizer.engine import thread_count
from gieok.summarizer.engine.cache import converted
from gieok.summarizer.engine.search import Search
from gieok.summarizer.hub import loading

_MOST_THREADS = 8


class Int8Bart:
    tokens_at_once = 8_000

    def __init__(self, name: str) -> None:
        folder = converted(name, "gieok.summarizer.engine.convert_bart:write")
        # Its own choice is four threads, even on two cores.
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        threads = thread_count() or min(cores or 1, _MOST_THREADS)
        with loading(str(folder)):
            self._translator = ctranslate2.Translator(
                str(folder), compute_type="int8", intra_threads=threads
            )

    def __call__(
        self, sources: Sequence[Sequence[int]], search: Search, on_token: Callable[[], None] | None
    ) -> list[list[int]]:
        raised: list[BaseException] = []

        def step(_: object) -> bool:
            """It runs on the engine's thread, which no exception may cross."""
            try:
                if on_token and not raised:
                    on_token()
            except BaseException as error:
                raised.append(error)
            return bool(raised)

        first = search.forced_bos_token_id
        results = self._translator.translate_batch(
            [[*map(str, source)] for source in sources],
            None if first is None else [[str(first)]] * len(sources),
            beam_size=search.num_beams,
            num_hypotheses=search.num_beams,
            length_penalty=search.length_penalty,
            no_repeat_ngram_size=search.no_repeat_ngram_size,
            max_input_length=0,
            # transformers counts the start token, and the end token of the longest.
            max_decoding_length=search.max_length - 2,
            min_decoding_length=max(search.min_length - 1, 0),
            callback=step if on_token else None,
        )
        if raised:
            raise raised[0]
        return [[*map(int, tokens)] for result in results for tokens in result.hypotheses]
