"""What stops a change from being written. It needs none of the rules, which are slow to import."""

from studio.checks.finding import Notice
from studio.knowledge.change import Change
from studio.text.secrets import find_secrets


def blocking_notices(change: Change) -> list[Notice]:
    """The guards, which the write path runs on every approved change."""
    before, after = change.before or "", written_by(change)
    new = [secret for secret in find_secrets(after) if after[secret.start : secret.end] not in before]
    return [Notice("secret", f"It holds what looks like a secret ({secret.kind}).", blocks=True) for secret in new[:1]]


def written_by(change: Change) -> str:
    """An entry that arrives may bring a new key, heading or file name with it."""
    arrives = change.action in ("add", "move", "create")
    return "\n".join([change.after or "", *((change.group, change.destination) if arrives else ())])
