"""Small specialists and experts for tests of history."""

GOTCHAS = ".claude/agents/payments/gotchas.md"
PATTERNS = ".claude/agents/payments/patterns.md"
MINOR = "## Gotcha: Minor units\n\nEvery amount is a whole number of cents, never a float."
ORDER = "## Gotcha: Order\n\nWebhooks arrive out of order, so sort them by their own timestamp."
KEYS = "## Gotcha: Keys\n\nA refund needs an idempotency key of its own."


def sections(*entries, title="Gotchas"):
    return "\n\n".join([f"# {title}", *entries]) + "\n"


def link(repo, path, target):
    """Commits a link through the index, which works where the file system has none."""
    repo.write({".git/target": target})
    repo.git("update-index", "--add", "--cacheinfo", f"120000,{repo.git('hash-object', '-w', '.git/target')},{path}")
    repo.git("checkout-index", "-f", "--", path)
    repo.git("commit", "-q", "-m", f"Point at {target}")


def expert(repo, *iterations, current):
    """Each iteration is a dict of files, and gets a commit."""
    for number, files in enumerate(iterations):
        repo.commit({f"expert/iteration-{number}/{name}": text for name, text in files.items()}, f"Iteration {number}")
    link(repo, "expert/current", f"iteration-{current}")
