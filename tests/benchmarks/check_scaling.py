"""Times `check` on two synthetic workspaces, one ten times the other, and counts the planted duplicates it finds.

usage: python -m tests.benchmarks.check_scaling SMALL LARGE
"""

import json
import os
import subprocess
import sys
import time

# The generator ends each title with the entry's number, and makes every 500th entry a copy of an earlier one.
PLANTED_EVERY = 500


def timed_check(folder, *options):
    command = [sys.executable, "-m", "studio", "check", "--json", "-C", str(folder), *options]
    before, started = os.times(), time.perf_counter()
    output = subprocess.run(command, capture_output=True, check=True).stdout
    seconds, after = time.perf_counter() - started, os.times()
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    duplicates = [row for row in json.loads(output) if row["rule"] == "duplicate"]
    planted = sum((int(row["title"].split()[-1]) + 1) % PLANTED_EVERY == 0 for row in duplicates)
    return {
        "seconds": round(seconds, 2),
        "cpu_seconds": round(cpu, 2),
        "planted_found": planted,
        "other_duplicates": len(duplicates) - planted,
    }


def measure(small, large):
    runs = {"small": timed_check(small), "large": timed_check(large)}
    ratios = {key: round(runs["large"][key] / max(runs["small"][key], 0.01), 1) for key in ("seconds", "cpu_seconds")}
    return runs | {"large_over_small": ratios, "large_duplicates_only": timed_check(large, "--rule", "duplicate")}


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    print(json.dumps(measure(*sys.argv[1:]), indent=2))
