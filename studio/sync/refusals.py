"""What a git server said when it refused, and whether that was because the branch is protected."""

import re

from studio.errors import StudioError
from studio.text.invisible import reveal

_MOST_LINES = 40
_STATISTICS = re.compile(r"(Total \d|(Enumerating|Counting|Compressing) objects|Resolving deltas|Processing changes)")
_REASON = re.compile(r"\[remote rejected\] \((.*)\)")
# As GitHub, GitLab, Gitea, Bitbucket, Azure DevOps and Gerrit put it, and as hooks written by hand do.
_PROTECTED = (
    r"protected (branch|ref)|\b(branch|{branch})\W+is (a )?(protected|locked|read.only)"
    r"|(through|via|use|open) (a )?(pull|merge) request|permission denied to update branch"
    r"|pushes to this branch are not permitted|need 'Push' rights|direct push|push(ing)? directly"
)


def server_lines(errors: str) -> str:
    lines = [line.removeprefix("remote:").strip() for line in errors.splitlines() if line.startswith("remote:")]
    lines = [reveal(line) for line in lines if line and not _STATISTICS.match(line)]
    return "\n".join([*lines[:_MOST_LINES], *["…"] * bool(lines[_MOST_LINES:])])


def with_server_lines(message: str, errors: str) -> str:
    return f"{message} The server said:\n{said}" if (said := server_lines(errors)) else message


class Refused(StudioError):
    """The server took the connection and turned the commits down."""

    def __init__(self, opening: str, branch: str, said: str, details: str) -> None:
        super().__init__(f"{opening} The server said:\n{said}", details)
        self.branch, self.said = branch, said


class Protected(Refused):
    pass


def refusal(branch: str, errors: str, output: str, *, for_review: bool) -> Refused:
    reasons = [reveal(reason) for reason in _REASON.findall(output)]
    lines = server_lines(errors).splitlines()
    said = "\n".join([*lines, *(reason for reason in reasons if not (lines and reason.endswith("hook declined")))])
    details = f"{errors}\n{output}"
    if not for_review and re.search(_PROTECTED.format(branch=re.escape(branch)), " ".join([said, *reasons]), re.I):
        opening = (
            f"The branch “{branch}” is protected. You have the team's changes. "
            "To send yours for review, run “knowledge-studio sync --review-branch”."
        )
        return Protected(opening, branch, said, details)
    opening = f"The server refused your changes to “{branch}”. They are safe on this computer."
    return Refused(opening, branch, said, details)
