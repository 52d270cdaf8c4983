"""Finds credentials in prose and code, and blanks them out.

A token with a known shape always counts. A value beside a word like "password" counts only when it looks
random, so text that talks about passwords, or shows a placeholder, passes.
"""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import pairwise


@dataclass(frozen=True)
class Secret:
    kind: str
    start: int
    end: int


_PLACEHOLDER = re.compile(
    r"example|placeholder|redacted|change[-_]?(me|this)|your[-_]|dummy|sample|fake|replace|x{5}|\*{3}|\.{3}|…", re.I
)
_STAND_IN_WORD = re.compile(r"passw|secret|token|test|\bpass\b|\bpwd\b|\bdev\b|dev[-_]|[-_]dev", re.I)
_CODE = re.compile(r"^[$%<{\[(&/~.@]|[({\[<]|::|://|^[A-Za-z_]\w*(\.[A-Za-z_]\w*)+$|^[A-Z][A-Z0-9]*(_[A-Z0-9]+)+$")
_WORDS = re.compile(r"(?>(?:(?:[A-Z]?[a-z]{2,}+|[A-Z]{2,}+)\d{0,4}+|[vV]?\d{1,4}+)(?:[-_./:]|$|(?=[A-Z])))++")


def _is_real(value: str) -> bool:
    return not _PLACEHOLDER.search(value)


def _has_digit_or_capital(value: str) -> bool:
    """Tells a token from a hyphenated name that happens to begin like one."""
    return (_is_real(value) and value != value.lower()) or _looks_random(value)


def _looks_random(value: str) -> bool:
    if not _is_real(value) or _CODE.search(value) or _WORDS.fullmatch(value):
        return False
    classes = ["d" if c.isdigit() else "u" if c.isupper() else "l" if c.islower() else "" for c in value]
    switches = sum(bool(a and b and a != b) for a, b in pairwise(classes))
    return switches >= max(3, len(value) // 8)


def _is_password(value: str) -> bool:
    """People choose passwords, so words count too, as long as they are dressed with a digit."""
    if not _is_real(value) or _CODE.search(value) or _STAND_IN_WORD.search(value):
        return False
    return _looks_random(value) or (
        bool(re.search(r"[A-Za-z]{3}", value) and re.search(r"\d", value))
        and (not re.search(r"(?i)crypt|argon|sha-?\d|pbkdf|base64|utf|char|bit|byte|^min|^max", value))
    )


def _is_url_password(value: str) -> bool:
    return _is_password(value) or (
        len(value) >= 12 and _is_real(value) and not _CODE.search(value) and not _STAND_IN_WORD.search(value)
    )


# An escape such as \n in JSON may stand right before a token.
_EDGE = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt]))"
_ASSIGNED = r"""(?:\\?["'`]|\*\*)?(?:[ \t]{0,8}(?:=>|:=|[:=])| is)(?:\*\*)?(?:[ \t]|\\t){0,8}(?:\\?["'`])?"""
_KEY_LINE = r"(?>(?>\s|\\[nr]|[>\"',+])*+(?:[A-Za-z0-9+/=]{16,}+|(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]*+))"

# Kind, lower-case text of which one must be present, pattern, and a test of the value (group 1, or the match).
_SHAPES: tuple[tuple[str, tuple[str, ...], str, Callable[[str], bool]], ...] = (
    (
        "private key",
        ("private key",),
        rf"-----BEGIN [A-Z0-9 ]{{0,20}}PRIVATE KEY(?: BLOCK)?-----{_KEY_LINE}++"
        r"(?:(?:[\sA-Za-z0-9+/=>]|\\[nr]){0,60}-----END [A-Z0-9 ]{0,40}-----)?",
        bool,
    ),
    ("Anthropic key", ("sk-ant-",), _EDGE + r"sk-ant-[\w-]{20,}", _is_real),
    ("OpenAI key", ("sk-",), _EDGE + r"sk-(?:[A-Za-z0-9]{20,}[\w-]*|(?:proj|svcacct|admin)-[\w-]{20,})", _is_real),
    ("API key", ("sk-",), _EDGE + r"sk-[\w-]{20,}", _has_digit_or_capital),
    ("GitHub token", ("gh", "github_pat_"), _EDGE + r"(?:gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{30,})", _is_real),
    ("GitLab token", ("glpat-",), _EDGE + r"glpat-[\w-]{20,}", _is_real),
    ("AWS access key", ("akia", "asia"), _EDGE + r"(?:AKIA|ASIA)[A-Z0-9]{16}\b", _is_real),
    ("Google key", ("aiza", "ya29.", "gocspx-"), _EDGE + r"(?:AIza[\w-]{35}|(?:ya29\.|GOCSPX-)[\w-]{24,})", _is_real),
    ("Slack token", ("xox", "xapp-"), _EDGE + r"(?:xox[abeprs]|xapp)-\d[A-Za-z0-9-]{15,}", _is_real),
    ("Slack webhook", ("hooks.slack",), r"hooks\.slack\.com/services/(T\w+/B\w+/\w{20,})", _is_real),
    ("Stripe key", ("k_live_", "k_test_", "whsec_"), _EDGE + r"(?:[sr]k_(?:live|test)|whsec)_\w{20,}", _is_real),
    ("SendGrid key", ("sg.",), _EDGE + r"SG\.[\w-]{20,30}\.[\w-]{40,}", _is_real),
    (
        "access token",
        ("npm_", "hf_", "pypi-", "gsk_", "xai-", "dop_v1_", "shpat_"),
        _EDGE + r"(?:(?:npm_|hf_|gsk_|xai-|dop_v1_|shpat_)[A-Za-z0-9]{30,}|pypi-AgE[\w-]{40,})",
        _is_real,
    ),
    ("signed web token", ("eyj",), r"(?:(?<![\w-])|(?<=\\[nrt]))eyJ[\w-]{8,}+\.eyJ[\w-]{8,}+\.[\w-]{16,}", _is_real),
    ("password in a URL", ("://",), r"://[^\s:/@]{0,100}:([^\s/@\"'\\]{4,200})@", _is_url_password),
    ("access token", ("bearer ", "basic "), _EDGE + r"(?i:bearer|basic) ([\w.~+/-]{16,}=*)", _looks_random),
    (
        "password",
        ("passw", "passphrase", "pwd"),
        rf"(?i)(?:password|passwd|passphrase|pwd){_ASSIGNED}([^\s\"'`\\,;]{{6,200}}(?<![.)]))",
        _is_password,
    ),
    (
        "secret value",
        ("key", "token", "secret", "credential"),
        rf"(?i)(?:(?:api|access|secret|private|account|signing|master|encryption|auth)[ _-]?key"
        rf"|token|secret|credentials?){_ASSIGNED}([\w+/~.-]{{16,}}(?<!\.)=*)",
        _looks_random,
    ),
)


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.ASCII)


def _candidates(text: str) -> Iterator[Secret]:
    lowered = text.lower()
    for kind, cues, pattern, is_secret in _SHAPES:
        if any(cue in lowered for cue in cues):
            for match in _compiled(pattern).finditer(text):
                group = match.lastindex or 0
                if is_secret(match[group]):
                    yield Secret(kind, *match.span(group))


def find_secrets(text: str) -> list[Secret]:
    """The credentials in `text`, in order and without overlaps."""
    found: list[Secret] = []
    for secret in sorted(_candidates(text), key=lambda secret: secret.start):
        if found and secret.start < found[-1].end:
            found[-1] = Secret(found[-1].kind, found[-1].start, max(secret.end, found[-1].end))
        else:
            found.append(secret)
    return found


def redact(text: str, *, keep_lines: bool = False) -> str:
    """`text` with each credential replaced by `[redacted: KIND]`. Redacting twice changes nothing more."""
    parts, position = [], 0
    for secret in find_secrets(text):
        parts += [text[position : secret.start], f"[redacted: {secret.kind}]"]
        parts += ["\n" * text.count("\n", secret.start, secret.end)] if keep_lines else []
        position = secret.end
    return "".join(parts) + text[position:]


def redact_json(data: bytes) -> bytes:
    """Text by text, since an escaped tab or line end can hide a credential. A field's name may give one away."""

    def redacted(value: object, label: str = "") -> object:
        if isinstance(value, dict):
            return {key: redacted(item, f"{key}: ") for key, item in value.items()}
        if isinstance(value, list):
            return [redacted(item) for item in value]
        return redact(label + value).removeprefix(label) if isinstance(value, str) else value

    return (json.dumps(redacted(json.loads(data)), indent=2, ensure_ascii=False) + "\n").encode()
