"""Small workspaces of each layout, and shorthand for proposing to them."""

import json

from tests.support.programs import write_script

TREE = "identity/experience"
CIVIL = f"{TREE}/disciplines/civil.json"
LOG = f"{TREE}/learning_log.json"
GOTCHAS = ".claude/agents/billing/gotchas.md"


def gotcha(title, body=None):
    return f"## Gotcha: {title}\n**Added**: 2026-03-02\n\n{body or f'Mind the {title.lower()}.'}"


EXPERIENCE = {
    "identity/soul.json": '{"name": "Clerk", "role": "Reads", "purpose": "Help.", "boundaries": "No guessing."}\n',
    f"{TREE}/tone.json": '{\n  "style": "Brief",\n  "principles": ["Cite the sheet"]\n}\n',
    f"{TREE}/patterns.json": '{\n  "cross_discipline": [],\n  "lessons_from_benchmarks": ["Old news"]\n}\n',
    CIVIL: json.dumps({"discipline": "civil", "learned": ["Pipes slope downhill", "Inverts are in feet"]}, indent=2)
    + "\n",
    LOG: "[]\n",
}
SPECIALISTS = {
    ".claude/agents/billing.md": "---\nname: billing\n---\n\nYou own invoices.\n",
    GOTCHAS: f"# Gotchas\n\n{gotcha('Cents')}\n\n---\n\n{gotcha('Retries')}\n\n---\n\n{gotcha('Time zones')}\n",
}
EXPERT = {
    "expert/expert-prompt.md": "You are the expert.\n",
    "expert/iteration-0/pitfalls.md": "# Pitfalls\n\n## Early ack\n\nAck last.\n",
    "expert/iteration-1/pitfalls.md": "# Pitfalls\n\n## Early ack\n\nAck after storing.\n",
    "expert/iteration-1/memory.md": "# Memory\n\n- Be quiet\n",
}
EVERYTHING = EXPERIENCE | SPECIALISTS | EXPERT | {"AGENTS.md": "# Notes\n\n- Run the tests\n- Use tabs\n"}


def fill(repo, files=EVERYTHING):
    repo.write(files)
    if "expert/expert-prompt.md" in files:
        (repo.path / "expert/current").symlink_to("iteration-1")
    repo.commit(message="Start")
    return repo


def add(file, value, field=None, **more):
    return {"file": file, "action": "add", "field": field, "value": value, "reasoning": "It came up.", **more}


def edit(file, target, value):
    return {"file": file, "action": "edit", "target": target, "value": value, "reasoning": "Clearer."}


def remove(file, target):
    return {"file": file, "action": "remove", "target": target, "reasoning": "Stale."}


def inbox_of(repo):
    from studio.review import Inbox

    return Inbox(repo.open())


def propose(repo, *updates, **fields):
    return inbox_of(repo).propose(json.dumps({"updates": updates, **fields}).encode()).id


def hook(repo, name, script):
    return write_script(repo.path / ".git/hooks" / name, script)


def state_of(repo):
    """Everything that a refused write must leave alone."""
    files = {
        str(path.relative_to(repo.path)): path.read_bytes()
        for path in repo.path.rglob("*")
        if path.is_file() and ".git" not in path.parts
    }
    return repo.git("rev-parse", "HEAD", check=False), repo.git("ls-files", "-s"), files
