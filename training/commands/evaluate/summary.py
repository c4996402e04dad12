"""`gieok eval summary` and `gieok eval facts`."""

import argparse
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from gieok.agent.commands.summarize import add_method_options, add_summarizer_options, summaries_of
from gieok.summarizer import FactWriter, InputError
from gieok.summarizer.transcripts import read_transcripts
from gieok.training.commands.evaluate.reports import add_report_options, print_report, recorded
from gieok.training.corpora.msc_facts import read_meetings

if TYPE_CHECKING:
    from gieok.training.evaluation.summary import Written


def configure_summary(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="DialogSum, SAMSum, AIHub or CSV")
    add_report_options(parser, "dialogues")
    add_summarizer_options(parser)
    baselines = parser.add_mutually_exclusive_group()
    baselines.add_argument("--lead-3", action="store_true", help="score the first three turns")
    baselines.add_argument("--longest-3", action="store_true", help="score the three longest turns")
    parser.set_defaults(run=_evaluate_summary)


def configure_facts(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="Multi-Session Chat summaries")
    add_report_options(parser, "meetings")
    add_method_options(parser)
    parser.set_defaults(run=_evaluate_facts)


def _evaluate_summary(options: argparse.Namespace) -> None:
    transcripts = read_transcripts(options.file, need_times=False)[: options.limit]
    if lacking := [t.id or n for n, t in enumerate(transcripts, 1) if not t.summaries]:
        raise InputError(
            f"{options.file} has no summary to measure against for dialogue {lacking[0]}"
        )

    from gieok.training.evaluation.summary import judged, lead_3, longest_3, summary_report

    def results() -> Iterator["Written"]:
        baseline = lead_3 if options.lead_3 else longest_3 if options.longest_3 else None
        summaries = map(baseline, transcripts) if baseline else summaries_of(transcripts, options)
        yield from map(judged, transcripts, summaries)

    print_report(summary_report(recorded(results(), options)), options.json)


def _evaluate_facts(options: argparse.Namespace) -> None:
    meetings = read_meetings(options.file)[: options.limit]

    from gieok.training.evaluation.facts import facts_report, write_facts

    results = recorded(
        write_facts(FactWriter(options.model, method=options.method), meetings), options
    )
    print_report(facts_report(results), options.json)
