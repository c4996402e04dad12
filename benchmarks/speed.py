"""Time replies beside other engines, and the agent under load, in one run.

Usage: python benchmarks/speed.py LOCOMO_FILE --work FOLDER [--only PART...]

The user's memory holds LoCoMo's last conversation, and their messages are those of its first. The
peers get the prompt that gieok built, so their times leave out the recall.
"""

import argparse
import os
import resource
import shutil
import subprocess
import sys
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import fmean, median
from tempfile import TemporaryDirectory

import numpy as np
import psutil
from timing import seconds

from gieok.agent import Agent, Memory
from gieok.agent.memory.storage.turns import whole_turns
from gieok.agent.model.chat_model import SHIPPED
from gieok.agent.model.prompt import Context
from gieok.agent.personas.built_in import BUILT_IN
from gieok.summarizer.hub import base_of
from gieok.summarizer.text import sentences
from gieok.training.corpora.locomo import read_conversations

TIMED = 6  # turns at each point: two rounds of the history's stride
USERS = 8
PERSONA = BUILT_IN["en"][0]
THREADS = len(os.sched_getaffinity(0))
PLAIN_SCRIPT = """
import sys, transformers as t
tokenizer = t.AutoTokenizer.from_pretrained(sys.argv[1])
network = t.AutoModelForCausalLM.from_pretrained(sys.argv[1], dtype="float32")
network.generate(**tokenizer("User: Hello!\\nBot:", return_tensors="pt"), max_new_tokens=8)
"""


def peak_mb():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6


def messages(options):
    """Each turn's last two sentences, which are about as long as a typed message."""
    turns = read_conversations(options.locomo)[0].turns
    return [" ".join(sentences(turn.text)[-2:]) for turn in turns]


def short_messages(options):
    return [sentences(message)[-1] for message in messages(options)]


@contextmanager
def remembering(options):
    """An agent whose users each have a full memory."""
    if not (filled := options.work / "filled.db").exists():
        turns = read_conversations(options.locomo)[-1].turns
        with Memory(filled.with_suffix(".partial"), background=False) as memory:
            memory.add(turns, user="0", speaker=turns[0].speaker)
            memory.summarize(user="0")
            stored = whole_turns(memory.store, "0")
            for user in range(1, USERS):
                memory.restore(stored, user=str(user))
        filled.with_suffix(".partial").rename(filled)
    with (
        TemporaryDirectory() as folder,
        Agent(PERSONA, shutil.copy(filled, folder)) as agent,
    ):
        agent.reply("Do you remember me?", user="warming up")
        agent.end_session(user="warming up")
        yield agent


def replies(options):
    import peers

    base, said = base_of(str(SHIPPED)), messages(options)
    with remembering(options) as agent, ExitStack() as servers, agent.memory.summaries_paused():
        others = {
            "transformers fp32": peers.transformers_fp32(base),
            "CTranslate2 int8": peers.ctranslate2_int8(base, options.work, THREADS),
        }
        for flash in ("off", "on"):
            server = peers.llama_server(options.llama_server, base, options.work, THREADS, flash)
            others[f"llama.cpp -fa {flash}"] = servers.enter_context(server)
        prompts, contexts, stream = agent.model.prompts, [], agent.model.stream
        agent.model.stream = lambda context, *rest: (
            contexts.append(context) or stream(context, *rest)
        )

        def turn(message, times):
            start, text = time.perf_counter(), ""
            for piece in agent.stream(message, user="0"):
                if not text:
                    times["first text"].append(time.perf_counter() - start)
                text += piece
            times["gieok"].append(time.perf_counter() - start)
            persona = [
                token.id for line in prompts.persona(agent.persona.sentences) for token in line[1:]
            ]
            body = [token.id for token in prompts.body(contexts[-1])]
            length = len(prompts.reply(text)) + 1
            for name, reply in others.items():
                times[name].append(seconds(reply, persona, body, length))
            times["prompt tokens"].append(len(persona + body))
            times["reply tokens"].append(length)

        untimed, done = iter(said[TIMED:]), 0
        for point in options.points:
            times = defaultdict(list)
            for _ in range(point - 2 - done):
                agent.reply(next(untimed), user="0")
            turn(next(untimed), defaultdict(list))  # fills the peers' prompt caches
            for message in said[:TIMED]:
                if point == 1:
                    agent.new_conversation(user="0")
                turn(message, times)
            done = len(agent.history(user="0", limit=point + TIMED))
            yield f"turn {point}", {name: fmean(values) for name, values in times.items()}


def bandwidth(options):
    matrix, vector = np.ones((100_000, 1_000), np.float32), np.ones(1_000, np.float32)
    with remembering(options) as agent:
        context = Context(agent.persona.sentences, " ".join(messages(options)[:6]))
        reader = agent.model.reader(context)
        tips = [reader.tree.add(agent.model.prompts.body(context))[-1]] * 4
        steps = []
        for _ in range(30):
            tokens = agent.model.prompts.reply("one two three four")
            tips = [
                reader.tree.add([token], tip)[0] for token, tip in zip(tokens, tips, strict=True)
            ]
            steps.append(seconds(reader.log_probabilities, tips))
    limit = matrix.nbytes / median(seconds(np.dot, matrix, vector) for _ in range(15))
    weights = 362e6  # SmolLM2-360M's parameters, at a byte each
    row = {"step ms": 1e3 * median(steps), "limit GB/s": limit / 1e9}
    yield "decoding", row | {"share": weights / median(steps) / limit}


def background(options):
    said, times = messages(options), defaultdict(list)
    with remembering(options) as agent:
        agent.memory.add(read_conversations(options.locomo)[1].turns, user="backlog")
        for message in said[:12]:
            with agent.memory.summaries_paused():
                time.sleep(0.4)
                times["idle"].append(seconds(agent.reply, message, user="0"))
            time.sleep(0.4)
            times["summarizing"].append(seconds(agent.reply, message, user="1"))
        assert agent.memory.unsummarized(user="backlog")
    yield "a reply while", {name: fmean(values) for name, values in times.items()}


def users(options):
    long, short = messages(options), short_messages(options)

    def chat(user):
        own = said[user * TIMED : (user + 1) * TIMED]
        return [seconds(agent.reply, message, user=f"{prefix}{user}") for message in own]

    for title, said, prefix in (("full memories", long, ""), ("new users", short, "new ")):  # noqa: B007
        with remembering(options) as agent, agent.memory.summaries_paused():
            alone = seconds(lambda: [*map(chat, range(USERS))])
        with remembering(options) as agent, agent.memory.summaries_paused():
            start = time.perf_counter()
            with ThreadPoolExecutor(USERS) as pool:
                waits = [wait for user in pool.map(chat, range(USERS)) for wait in user]
            together = time.perf_counter() - start
        row = {"one user": len(waits) / alone, f"{USERS} users": len(waits) / together}
        row |= {"median wait": median(waits), "longest wait": max(waits)}
        yield f"replies a second, {title}", row


def start_up(options):
    gieok = [sys.executable, "-m", "gieok.agent"]
    with TemporaryDirectory() as folder:
        commands = {
            "gieok --help": [*gieok, "--help"],
            "gieok chat": [*gieok, "chat", "--store", f"{folder}/memory.db"],
            "transformers script": [sys.executable, "-c", PLAIN_SCRIPT, base_of(str(SHIPPED))],
        }
        quiet = {"input": b"Hello!\n", "capture_output": True, "check": True}
        yield (
            "to the first reply and exit",
            {
                name: median(seconds(subprocess.run, command, **quiet) for _ in range(3))
                for name, command in commands.items()
            },
        )


def ram(options):
    said, sizes = short_messages(options) * 3, {}
    with remembering(options) as agent:
        for number, message in enumerate(said[: options.turns], 1):
            agent.reply(message, user="0")
            if number % (options.turns // 5) == 0:
                agent.memory.summarize(user="0")
                sizes[f"turn {number}"] = psutil.Process().memory_info().rss / 1e6
    yield "RAM MB", sizes | {"peak": peak_mb()}


def draw(rows, folder):
    from matplotlib.figure import Figure

    figure = Figure((9, 2.3), layout="constrained")
    [panels] = figure.subplots(1, len(rows), sharex=True, sharey=True, squeeze=False)
    for axes, (title, row) in zip(panels, rows.items(), strict=True):
        names = sorted((n for n in row if not n.endswith(("tokens", "text"))), key=row.get)
        colours = ["#6366f1" if name == "gieok" else "#b8bcc6" for name in names]
        axes.bar_label(axes.barh(names, [*map(row.get, names)], color=colours), fmt=" %.2f")
        axes.set(title=title, xlabel="seconds a reply", xmargin=0.25)
        axes.spines[["top", "right"]].set_visible(False)
    panels[0].invert_yaxis()
    figure.savefig(folder / "speed.png", dpi=110)


# `ram` comes first, before any part has loaded torch.
PARTS = {part.__name__: part for part in (ram, bandwidth, background, users, start_up, replies)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("locomo", type=Path)
    parser.add_argument("--work", type=Path, required=True, help="keeps the peers' models")
    parser.add_argument("--llama-server", default="llama-server")
    parser.add_argument("--turns", type=int, default=1000, help="of the part `ram`")
    parser.add_argument("--points", type=int, nargs="+", default=[1, 20, 200], help="of `replies`")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    rows = {}
    for part in options.only:
        for title, row in PARTS[part](options):
            figures = ", ".join(f"{name} {value:.2f}" for name, value in row.items())
            print(f"{title}: {figures}", flush=True)
            rows[title] = row
        if part == "replies":
            draw({f"turn {point}": rows[f"turn {point}"] for point in options.points}, options.work)


if __name__ == "__main__":
    main()
