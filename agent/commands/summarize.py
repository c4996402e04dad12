"""`gieok summarize`."""

import argparse
import json
import sys
from collections.abc import Sequence
from pathlib import Path

from tqdm import tqdm

from gieok.agent.commands.arguments import add_date_order, add_precision_option
from gieok.summarizer import Summarizer
from gieok.summarizer.files import parsing
from gieok.summarizer.methods.weights import METHODS
from gieok.summarizer.transcripts import Transcript, parse_transcripts, read_transcripts


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file",
        type=Path,
        metavar="FILE",
        help="a transcript, a chat export or a document; - reads the pipe",
    )
    add_summarizer_options(parser)
    parser.add_argument("--json", action="store_true", help="print JSON Lines of id and summary")
    parser.add_argument(
        "--turns",
        action="store_true",
        help="print what was read, as JSON Lines of speaker, text and time, and no summary",
    )
    add_date_order(parser)
    parser.set_defaults(run=_run)


def add_method_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--method", choices=METHODS, type=str.lower, help="(default: that of --model, or bart)"
    )
    parser.add_argument("--model", help="a folder or a hub name (default: the shipped weights)")


def add_summarizer_options(parser: argparse.ArgumentParser) -> None:
    add_method_options(parser)
    parser.add_argument(
        "--fallback",
        metavar="MODEL",
        help="BERTSUM weights for what the model cannot read or gets wrong (default: the shipped)",
    )
    parser.add_argument(
        "--unchecked", action="store_true", help="keep names and numbers that the text lacks"
    )
    add_precision_option(parser)


def summaries_of(transcripts: Sequence[Transcript], options: argparse.Namespace) -> list[str]:
    summarizer = Summarizer(
        options.model,
        method=options.method,
        fallback=options.fallback,
        check=not options.unchecked,
        full_precision=options.full_precision,
    )
    with tqdm(desc="summarizing", unit="part", delay=3, leave=False, disable=None) as bar:

        def advance(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        return summarizer.summarize_all(transcripts, advance)


def _run(options: argparse.Namespace) -> None:
    transcripts = _read(options)
    if options.turns:
        for turn in (turn for transcript in transcripts for turn in transcript.turns):
            time = turn.time.isoformat() if turn.time else None
            _print_json(speaker=turn.speaker, text=turn.text, time=time)
        return
    summaries = summaries_of(transcripts, options)
    for number, (transcript, summary) in enumerate(zip(transcripts, summaries, strict=True), 1):
        if options.json:
            _print_json(id=transcript.id, summary=summary)
        else:
            print(summary if len(transcripts) == 1 else f"[{transcript.id or number}] {summary}")


def _read(options: argparse.Namespace) -> list[Transcript]:
    dates = {"day_first": options.day_first, "need_times": options.turns}
    if str(options.file) != "-":
        return read_transcripts(options.file, **dates)
    with parsing("the input", "a transcript"):
        text = sys.stdin.buffer.read().decode("utf-8-sig")
    return parse_transcripts(text, **dates)


def _print_json(**fields: str | None) -> None:
    print(json.dumps(fields, ensure_ascii=False))
