"""Fork writers of a store, and kill each at a random moment: `kill_writers.py STORE KILLS`."""

import os
import random
import signal
import sys
import time
from itertools import count

import stand_ins

from gieok.agent import Memory, Turn
from gieok.agent.memory import digest, entries


def write(store, number, started):
    with Memory(store) as memory:
        for step in count():
            user, id_ = f"user {number // 10}", f"{number}-{step}"
            memory.add([Turn(user, f"My home is number {id_}", id=id_)], user=user)
            os.write(1, f"added {id_}\n".encode())
            os.write(started, b".")
            time.sleep(0.004)


def main(store, kills):
    summarizer = stand_ins.Summarizer()
    summarizer.go.set()
    digest.shared_summarizer, digest.shared_judge = (
        lambda _: summarizer,
        lambda _: stand_ins.Judge(),
    )
    entries.shared_embedder = lambda _: stand_ins.Embedder()
    rng = random.Random(0)
    for number in range(int(kills)):
        has_started, started = os.pipe()
        if not (writer := os.fork()):
            write(store, number, started)
        os.close(started)
        if rng.random() < 0.8:  # the others die as they open the store
            os.read(has_started, 1)
        time.sleep(rng.uniform(0, 0.08))
        os.kill(writer, signal.SIGKILL)
        assert os.waitpid(writer, 0)[1] == signal.SIGKILL
        os.close(has_started)
        with Memory(store, background=False) as memory:
            unfinished = memory.unsummarized(user=f"user {number // 10}")
        os.write(1, f"killed {unfinished}\n".encode())


if __name__ == "__main__":
    main(*sys.argv[1:])
