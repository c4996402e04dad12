"""Time each summarizer, and the same weights in transformers, in one run.

Usage: python benchmarks/summaries.py DIALOGSUM_FILE [FOLDER...]

The folders hold more models. Each method runs alone, with no fallback.
"""

import argparse
from statistics import fmean

from timing import seconds

from gieok.summarizer import Summarizer
from gieok.summarizer.transcripts import read_transcripts


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dialogsum")
    parser.add_argument("folders", nargs="*")
    options = parser.parse_args()
    dialogues = read_transcripts(options.dialogsum, need_times=False)[100:124]
    runs = [(name, False) for name in ("bart", "pegasus", "bertsum", "copynet", *options.folders)]
    for name, exact in [*runs, ("bart", True), ("bertsum", True)]:
        summarizer = Summarizer(name, check=False, full_precision=exact)
        summarizer.summarize(dialogues[0])
        singly = fmean(seconds(summarizer.summarize, one) for one in dialogues[:12])
        batched = seconds(summarizer.summarize_all, dialogues) / len(dialogues)
        label = name + " in transformers, float32" * exact
        print(f"{label}: {singly:.3f} s one by one, {batched:.3f} s together", flush=True)


if __name__ == "__main__":
    main()
