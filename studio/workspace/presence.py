"""Whether a person seems to be there. It tells an honest script from a reviewer, and proves nothing."""

import sys

WINDOW, TERMINAL, UNATTENDED = "window", "terminal", "unattended"
IN_WORDS = {WINDOW: "in the window", TERMINAL: "at a terminal"}


def of_this_process() -> str:
    """Standard output is left out, since a person may send it to a pager."""
    return TERMINAL if all(stream and stream.isatty() for stream in (sys.stdin, sys.stderr)) else UNATTENDED
