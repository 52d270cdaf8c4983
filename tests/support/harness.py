"""An experience tree whose own harness loads other things than the studio assumes."""

import json
import shlex
import sys

SOUL, TWIN, PATTERNS = "identity/soul.json", "identity/experience/soul.json", "identity/experience/patterns.json"
HARNESS = f"""import json, pathlib
pathlib.Path("ran").touch()
soul, patterns = (json.load(open(name, encoding="utf-8")) for name in ({SOUL!r}, {PATTERNS!r}))
print(soul["purpose"], json.dumps(patterns["lessons_from_benchmarks"]))
"""
COMMAND = f"{shlex.quote(sys.executable)} harness.py"


def write_tree(repo, benchmarks=("Count the café's doors twice.",), specific=("Doors are in the schedule.",)):
    files = {
        SOUL: {"purpose": "Answer the superintendent's questions about the drawings."},
        TWIN: {"name": "Clerk", "purpose": "An early draft that the harness no longer reads at all."},
        PATTERNS: {"project_specific": specific, "lessons_from_benchmarks": benchmarks},
    }
    repo.write({path: json.dumps(value) for path, value in files.items()} | {"harness.py": HARNESS})
