"""The size limit from both sides, through the command. STUDIO_FULL_SIZE=1 uses the real 500 MB, and takes minutes."""

import json
import os
import subprocess
import sys

import pytest

from studio.learning.transcripts import SIZE_LIMIT

pytestmark = pytest.mark.skipif(
    not os.environ.get("STUDIO_FULL_SIZE") or sys.platform != "linux", reason="set STUDIO_FULL_SIZE=1, on Linux"
)
CAPS = ["prlimit", f"--data={400 * 2**20}", "--cpu=60"]  # Less memory than the file would take.
SAID = "No, always quote the sheet number."
CODE = "".join(f"{line:5}\tdef rate(line): return line.total * 0.1  # café 🙂\n" for line in range(60))


def record(role, content):
    return json.dumps({"type": role, "message": {"role": role, "content": content}}, ensure_ascii=False)


WORK = [
    record("user", "Now fix the invoice total."),
    record("assistant", [{"type": "text", "text": "I will look."}, {"type": "tool_use", "name": "Read", "input": {}}]),
    record("user", [{"type": "tool_result", "content": CODE}]),
    record("assistant", "It is done. " * 20),
]
FIRST, LAST, TOOL = WORK[-1], record("user", SAID), '{"role": "tool", "content": "'
# What opens the file, what is repeated, and what closes it.
FORMS = {
    "lines": ("", "\n".join(WORK) + "\n", LAST),
    "list on one line": ("[", ",".join(WORK) + ",", f"{LAST}]"),
    "prose": ("", f"User: Now fix it.\nAssistant: I read this.\n{CODE}\n", f"User: {SAID}"),
    "one enormous line": (f"{FIRST}\n{TOOL}", json.dumps(CODE, ensure_ascii=False)[1:-1], f'"}}\n{LAST}'),
    "one enormous item": (f"[{FIRST},{TOOL}", json.dumps(CODE, ensure_ascii=False)[1:-1], f'"}},{LAST}]'),
    "one enormous line of prose": ("User: Hello.\nAssistant: ", "word 🙂 " * 500, f"\nUser: {SAID}"),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_transcript_is_read_to_its_end_at_the_limit_and_refused_a_byte_over(sample, tmp_path, form):
    start, repeated, end = (part.encode() for part in FORMS[form])
    times, spare = divmod(SIZE_LIMIT - len(start + end), len(repeated))
    path = tmp_path / "conversation"
    command = [*CAPS, sys.executable, "-m", "studio", "learn", "--transcript", path, "-C", sample.path]
    try:
        with path.open("wb") as file:
            file.writelines([start, *[repeated] * times, end, b" " * spare])
        read = subprocess.run(command, capture_output=True, encoding="utf-8")
        with path.open("ab") as file:
            file.write(b"\n")
        refused = subprocess.run(command, capture_output=True, encoding="utf-8")
    finally:
        path.unlink()
    assert read.returncode == 0 and "Found 1 correction" in read.stderr and "Filed" in read.stdout
    assert refused.returncode == 1 and "500 MB" in refused.stderr
