"""Measures the program beside git, git-cola and Meld. docs/speed.md gives the method."""

import argparse
import os
import shutil
import signal
import sys
import tempfile
from pathlib import Path

from tests.benchmarks.bench import Bench
from tests.benchmarks.measures import MEASURES
from tests.support.desktop import Desktop

PROGRAMS, PEERS = ("git", "Xvfb"), ("git-cola", "meld")


def print_row(*cells):
    print("| " + " | ".join(cells) + " |", flush=True)


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.benchmarks", description=__doc__)
    parser.add_argument("--real", metavar="FOLDER", type=Path, help="a repository of ordinary size")
    parser.add_argument("--large", metavar="FOLDER", type=Path, help="one with 50,000 entries")
    parser.add_argument("--small", metavar="FOLDER", type=Path, help="a tenth of the large one, to see check scale")
    parser.add_argument("--released", metavar="FOLDER", type=Path, help="the last release's source, to time its prompt")
    parser.add_argument("--only", metavar="NAME", action="append", choices=MEASURES, help=", ".join(MEASURES))
    parser.add_argument("--runs", type=int, default=3, help="fresh starts behind each figure (default 3)")
    args = parser.parse_args()
    sources = {name: folder for name in ("real", "large", "small") if (folder := getattr(args, name))}
    stands_alone = args.only and set(args.only) <= {"growth", "history"}  # They make their own workspaces.
    if not stands_alone and not (args.real and args.large):
        parser.error("--real and --large are required")
    peers = () if set(args.only or MEASURES) <= {"check", "growth", "history", "recall", "table"} else PEERS
    if missing := [program for program in PROGRAMS + peers if not shutil.which(program)]:
        parser.error(f"these programs are not installed: {', '.join(missing)}")
    if plain := [str(folder) for folder in sources.values() if not (folder / ".git").exists()]:
        parser.error(f"{plain[0]} is not the top of a git repository")
    if args.runs < 1:
        parser.error("--runs must be at least 1")
    print(f"{os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}\n")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that what was started is ended too.
    missed = 0
    with tempfile.TemporaryDirectory(prefix="studio-benchmark-") as scratch, Desktop() as desktop:
        bench = Bench(Path(scratch), desktop, sources, args.runs, args.released and args.released.resolve())
        print_row("Measure", "Studio", "Peer", "Target", "Met")
        print_row(*["---"] * 5)
        for name in args.only or MEASURES:
            for row in MEASURES[name](bench):
                print_row(*row.cells())
                missed += row.missed
    return int(missed > 0)


if __name__ == "__main__":
    sys.exit(main())
