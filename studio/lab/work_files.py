"""The files that a newcomer has written, read out of its sandbox so that a reviewer can see the work."""

import base64
import re

from studio.lab.runs import WorkFile
from studio.lab.sandbox import Sandbox, SandboxFile
from studio.lab.sandbox_programs import ROOT

MOST_FILES, _FILE_BYTES, _RUN_BYTES = 40, 32_000, 200_000
START_MARK = SandboxFile(".started", b"")  # Put in last, so that no starter file is newer.
_NOT_WRITTEN_BY_HAND = (".git", "node_modules", "__pycache__", ".venv", "venv", "target", ".cache")
_SKIPPED = " -o ".join(f"-name {name}" for name in _NOT_WRITTEN_BY_HAND)
# The shallowest come first, since a tool's output tends to lie deep.
_LISTING = f"""
find . \\( {_SKIPPED} \\) -prune -o -type f -newer {ROOT}/{START_MARK.path} -print |
head -n 2000 | while IFS= read -r file; do
  IFS=/; set -f; set -- $file; printf '%03d %s\\n' $# "$file"
done | sort | head -n {MOST_FILES + 1} | while IFS= read -r line; do
  file=${{line#* }}
  printf '%s %s %s\\n' $(($(wc -c <"$file"))) "$(head -c {_FILE_BYTES} "$file" | base64 | tr -d '\\n')" "$file"
done
"""
_LINE = re.compile(r"^(\d{1,12}) ((?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?) \./(.+)$", re.M)


class WorkWatch:
    def __init__(self, sandbox: Sandbox) -> None:
        self._sandbox = sandbox
        self._own: dict[str, tuple[int, bytes]] = {}
        self._left_by_review: dict[str, tuple[int, bytes]] = {}

    def files(self) -> tuple[tuple[WorkFile, ...], bool]:
        """Within the caps, and whether there are more."""
        found = self._read()
        own = {
            path: self._own.get(path) if self._left_by_review.get(path) == now else now for path, now in found.items()
        }
        self._own = {path: content for path, content in own.items() if content}
        files, room = [], _RUN_BYTES
        for path, (size, data) in list(self._own.items())[:MOST_FILES]:
            if b"\0" in data:
                files.append(WorkFile(path=path, size=size))
            else:
                kept = data[:room]
                room -= len(kept)
                files.append(WorkFile(path=path, size=size, text=kept.decode(errors="replace"), cut=len(kept) < size))
        return tuple(files), len(found) > MOST_FILES

    def disown_changes(self) -> None:
        """What the check and the expert's commands have left behind is not the newcomer's work."""
        self._left_by_review = self._read()

    def _read(self) -> dict[str, tuple[int, bytes]]:
        lines = _LINE.findall(self._sandbox.read(_LISTING))
        return {path: (int(size), base64.b64decode(data)) for size, data, path in lines}
