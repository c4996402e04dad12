"""Time each feature through Python, the command line, the server and the demo.

Usage: python benchmarks/interfaces.py SAMSUM_FILE [--only PART...]

The texts are SAMSum's messages, which no weights or settings of the agent were fitted to.
"""

import argparse
import json
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory

import openai
from playwright.sync_api import expect, sync_playwright
from timing import seconds

from gieok.agent import Agent
from gieok.agent.personas.built_in import BUILT_IN
from gieok.summarizer.transcripts import read_transcripts

GIEOK = [sys.executable, "-m", "gieok.agent"]
CLIENTS = 32
PERSONA = BUILT_IN["en"][0]
LARGE = 500  # messages of a chat


def chat_of(said, count):
    return "\n".join(f"{('Jo', 'Sam')[n % 2]}: {text}" for n, text in enumerate(said[:count]))


@contextmanager
def running(*arguments):
    """Gives the URL that the command prints."""
    with subprocess.Popen([*GIEOK, *arguments], stdout=subprocess.PIPE, text=True) as program:
        try:
            yield next(word for word in program.stdout.readline().split() if "://" in word)
        finally:
            program.terminate()


def python(said, folder):
    card = folder / "card.json"
    card.write_text(json.dumps({"name": "Wren", "description": "\n".join(said)[:190_000]}))
    with Agent(PERSONA, folder / "python.db") as agent, agent.memory.summaries_paused():
        agent.reply("Do you know me?", user="warming up")
        yield "a reply", median(seconds(agent.reply, text, user="a") for text in said[:9])
        long = " ".join(said)[:20_000]
        yield "to 20,000 characters", seconds(agent.reply, long, user="b", id="long")
        yield "retracting those", seconds(agent.memory.retract, ["long"], user="b")
        for title in ("a first reply from a card of 190,000 characters", "its next"):
            yield title, seconds(agent.reply, said[len(title)], user="c", persona=card)


def commands(said, folder):
    def run(*arguments):
        return seconds(subprocess.run, [*GIEOK, *arguments], capture_output=True, check=True)

    for count in (10, LARGE):
        (chat := folder / f"{count}.txt").write_text(chat_of(said, count), "utf-8")
        yield f"summarize, {count} messages", run("summarize", chat)
        store = ("--store", folder / f"{count}.db")
        for action in (
            ["import", chat],
            ["list"],
            ["search", "dinner"],
            ["delete", "1"],
            ["export"],
        ):
            yield f"memory {action[0]}, {count} messages", run("memory", *action, *store)


def server(said, folder):
    def chat(number, turns=3):
        messages, waits = [], []
        for text in said[3 * number :][:turns]:
            messages.append({"role": "user", "content": text})
            start = time.perf_counter()
            try:
                answer = client.chat.completions.create(
                    model="gieok", messages=messages, user=str(number)
                )
            except openai.APIError:
                waits.append(None)
                continue
            waits.append(time.perf_counter() - start)
            messages.append({"role": "assistant", "content": answer.choices[0].message.content})
        return waits

    with running("serve", "--port", "0", "--store", folder / "server.db") as url:
        client = openai.OpenAI(base_url=url, api_key="none", max_retries=0)
        chat(99, turns=1)
        alone = [wait for number in range(CLIENTS, CLIENTS + 6) for wait in chat(number)]
        yield "one client: median", median(alone)
        yield "replies a second", len(alone) / sum(alone)
        start = time.perf_counter()
        with ThreadPoolExecutor(CLIENTS) as pool:
            results = [wait for waits in pool.map(chat, range(CLIENTS)) for wait in waits]
        waits = list(filter(None, results))
        yield f"{CLIENTS} clients: replies a second", len(waits) / (time.perf_counter() - start)
        yield "median", median(waits)
        yield "95th percentile", quantiles(waits, n=20)[-1]
        yield f"errors in {len(results)}", len(results) - len(waits)


def demo(said, folder):
    def say(number):
        box.fill(said[number])
        box.press("Enter")
        expect(page.locator("#chat .user-row")).to_have_count(number + 1)
        expect(page.locator("#candidates li").first).to_be_visible()

    def press(name, then):
        page.get_by_role("button", name=name, exact=True).click()
        then()

    expect.set_options(timeout=300_000)
    start = time.perf_counter()
    with (
        running("demo", "--no-browser", "--store", folder / "demo.db") as url,
        sync_playwright() as playwright,
    ):
        yield "starting", time.perf_counter() - start
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(url)
        expect(page.get_by_label("Talk to")).to_have_value("Hana")
        box = page.get_by_label("Message", exact=True)
        yield "a reply", median(seconds(say, number) for number in range(7))
        yield "undo", seconds(press, "Undo", lambda: expect(box).not_to_be_empty())
        page.get_by_role("tab", name="Summarize").click()
        page.get_by_role("textbox", name="A chat").fill(chat_of(said, LARGE))
        written = expect(page.get_by_role("textbox", name="Summary")).not_to_be_empty
        yield f"summarize, {LARGE} messages", seconds(press, "Write a summary", written)
        added = expect(page.get_by_text("Added")).to_be_visible
        yield "import those", seconds(press, "Import into memory", added)


PARTS = {part.__name__: part for part in (python, commands, server, demo)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("samsum", type=Path)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    options = parser.parse_args()
    turns = (turn for chat in read_transcripts(options.samsum) for turn in chat.turns)
    said = [" ".join(turn.text.split()) for turn in turns if turn.text.strip()]
    for part in options.only:
        with TemporaryDirectory() as folder:
            for title, figure in PARTS[part](said, Path(folder)):
                print(f"{part}: {title} {figure:.2f}", flush=True)


if __name__ == "__main__":
    main()
