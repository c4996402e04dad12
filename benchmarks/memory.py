"""Time the memory at 1,000 to 100,000 turns and at 10,000 users, beside Mem0's search.

Usage: python benchmarks/memory.py LOCOMO_FILE SAMSUM_FILE --work FOLDER

The last LoCoMo conversation is hidden among SAMSum's messages, which take its speakers' names. The
stores are kept in FOLDER for the next run. Each row is measured in a process of its own.
"""

import argparse
import os
import shutil
import time
from concurrent.futures import ProcessPoolExecutor
from datetime import datetime, timedelta
from multiprocessing import get_context
from pathlib import Path
from statistics import fmean, median
from tempfile import TemporaryDirectory

import numpy as np
import psutil

from gieok.agent import Memory, Turn
from gieok.agent.memory.models import DEFAULT_EMBEDDER, shared_embedder
from gieok.agent.memory.search import index
from gieok.summarizer.transcripts import read_transcripts
from gieok.training.corpora.locomo import read_conversations
from gieok.training.evaluation.retrieval import recall_of

TURNS_OF_EACH_USER = 10
ADDS = 30


def haystack(options, size):
    conversation = read_conversations(options.locomo)[-1]
    names = sorted({turn.speaker for turn in conversation.turns})
    filler = []
    for chat in read_transcripts(options.filler, need_times=False):
        start = datetime(2015, 1, 1) + timedelta(minutes=30 * len(filler))
        for turn in chat.turns:
            name = names[turn.speaker != chat.turns[0].speaker]
            filler.append(Turn(name, turn.text, start, f"filler {len(filler)}"))
    return (conversation.turns + filler)[:size], conversation.questions


def timed(work, *arguments, **options):
    start = time.perf_counter()
    result = work(*arguments, **options)
    return time.perf_counter() - start, result


def megabytes():
    return psutil.Process().memory_info().rss / 1e6


def searched(search, questions):
    """The median time and the recall. `search` gives ids of turns."""
    results = [timed(search, question.text) for question in questions]
    recall = fmean(recall_of(q, ids) for q, (_, ids) in zip(questions, results, strict=True))
    return {"search ms": 1e3 * median(seconds for seconds, _ in results), "recall@10": recall}


def added(add):
    texts = [f"I bought {number} lemons at the market." for number in range(ADDS)]
    return {"add ms": 1e3 * median(timed(add, text)[0] for text in texts)}


def built(path, turns_by_user):
    if not path.exists():
        with Memory(path.with_suffix(".partial"), background=False) as memory:
            for user, turns in turns_by_user.items():
                memory.add(turns, user=user)
        path.with_suffix(".partial").rename(path)
    return path


def build(options):
    turns, _ = haystack(options, max([*options.sizes, options.users * TURNS_OF_EACH_USER]))
    for size in options.sizes:
        built(options.work / f"{size}.db", {"user": turns[:size]})
    each = TURNS_OF_EACH_USER
    users = {str(user): turns[user * each : (user + 1) * each] for user in range(options.users)}
    built(options.work / f"{options.users} users.db", users)
    if not (path := options.work / f"{max(options.sizes)}.npy").exists():
        # Mem0 rewrites its files at each add, so it is filled in one call, with these vectors.
        np.save(path, shared_embedder(DEFAULT_EMBEDDER)(lines(turns[: max(options.sizes)])))


def lines(turns):
    return [f"{turn.speaker}: {turn.text}" for turn in turns]


def gieok(options, size, folder):
    _, questions = haystack(options, size)
    store = shutil.copy(options.work / f"{size}.db", folder)
    shared_embedder(DEFAULT_EMBEDDER)([question.text for question in questions])
    before, start = megabytes(), time.perf_counter()
    with Memory(store, background=False) as memory:

        def search(query):
            return [id_ for hit in memory.search(query, user="user") for id_ in hit.sources]

        search("hello")
        row = {"open s": time.perf_counter() - start} | searched(search, questions)
        row["more RAM MB"] = megabytes() - before
        shortlist, index.SHORTLIST = index.SHORTLIST, 10**9
        row["exact recall@10"] = searched(search, questions)["recall@10"]
        index.SHORTLIST = shortlist
        row |= added(lambda text: memory.add([Turn("user", text)], user="user"))
        [latest] = memory.list(user="user", limit=1)
        return row | {"delete s": timed(memory.delete, latest.id, user="user")[0]}


def many_users(options, users, folder):
    store = shutil.copy(options.work / f"{users} users.db", folder)
    shared_embedder(DEFAULT_EMBEDDER)(["warm up"])
    before, start = megabytes(), time.perf_counter()
    with Memory(store, background=False) as memory:
        memory.search("hello", user="0")
        row, times = {"open s": time.perf_counter() - start}, []
        for user in range(users):
            times.append(timed(memory.search, "Where do we meet?", user=str(user))[0])
            if user + 1 in (users // 4, users):
                row[f"more RAM MB after {user + 1:,}"] = megabytes() - before
        row["first search ms"] = 1e3 * median(times)
        return row | added(lambda text: memory.add([Turn("user", text)], user="0"))


def mem0(options, size, folder):
    os.environ |= {"MEM0_TELEMETRY": "False", "MEM0_DIR": folder}
    import mem0

    turns, questions = haystack(options, size)
    vectors = np.load(options.work / f"{max(options.sizes)}.npy")[:size]
    store = {"path": f"{folder}/faiss", "distance_strategy": "cosine", "embedding_model_dims": 384}
    memory = mem0.Memory.from_config(
        {
            "embedder": {"provider": "huggingface", "config": {"model": DEFAULT_EMBEDDER}},
            "vector_store": {"provider": "faiss", "config": store},
            "llm": {"provider": "openai", "config": {"api_key": "never called"}},
        }
    )
    payloads = [{"data": line, "user_id": "user"} for line in lines(turns)]
    memory.vector_store.insert(vectors, payloads, [turn.id for turn in turns])

    def search(query):
        found = memory.search(query, top_k=10, filters={"user_id": "user"})
        return [hit["id"] for hit in found["results"]]

    search("hello")
    row = searched(search, questions)
    return row | added(lambda text: memory.add(text, user_id="user", infer=False))


def apart(work, *arguments):
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(work, *arguments).result()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("locomo", type=Path)
    parser.add_argument("filler", type=Path)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--sizes", type=int, nargs="+", default=[1_000, 10_000, 100_000])
    parser.add_argument("--users", type=int, default=10_000)
    options = parser.parse_args()
    apart(build, options)
    runs = [(work, size) for size in options.sizes for work in (gieok, mem0)]
    for work, size in [*runs, (many_users, options.users)]:
        with TemporaryDirectory(dir=options.work) as folder:
            row = apart(work, options, size, folder)
        figures = ", ".join(f"{name} {value:.2f}" for name, value in row.items())
        print(f"{work.__name__} {size:,}: {figures}", flush=True)


if __name__ == "__main__":
    main()
