"""Stand-in programs that start on Linux, macOS and Windows alike."""

import sys

# `sed -i` takes other arguments on macOS.
_REWRITE = 'rewrite() { how=$1; shift; for f; do sed "$how" "$f" >"$f.new" && mv "$f.new" "$f"; done; }'


def write_script(path, text):
    """A script for git to start, which on Windows has a shell of its own. It may call `rewrite SED_SCRIPT FILE...`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(f"#!/bin/sh\n{_REWRITE}\n{text}\n".encode())
    path.chmod(0o755)
    return path


def write_program(path, python):
    """A program for the studio to find on the PATH. On Windows it is a batch file, as those from npm are."""
    source = path.with_name(f"{path.name}-source.py")
    source.write_bytes(python.encode())
    command = f'"{sys.executable}" -X utf8 "{source}"'
    if sys.platform == "win32":
        path.with_suffix(".cmd").write_text(f"@{command} %*\n", "oem")
    else:
        write_script(path, f'exec {command} "$@"')
