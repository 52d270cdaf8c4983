"""Small workspaces of each layout for tests of learning."""

import json

TREE = "identity/experience"
CIVIL = f"{TREE}/disciplines/civil.json"
GOTCHAS = ".claude/agents/billing/gotchas.md"


def dumped(value):
    return json.dumps(value, indent=2) + "\n"


def result(name, query, **fields):
    return {"id": name, "query": query, "engine": "engine-a", "response": f"An answer to {name}"} | fields


def gotcha(title, body, related="pay/ledger.py"):
    return f"## Gotcha: {title}\n**Added**: 2026-03-02\n**Related files**: `{related}`\n\n{body}\n"


EXPERIENCE = {
    "identity/soul.json": dumped({"name": "Clerk", "role": "Reads plans"}),
    f"{TREE}/tone.json": dumped({"style": "Plain.", "principles": ["Name the sheet."]}),
    f"{TREE}/tools.json": dumped({"strategy": "Search, then read.", "search_tips": "Stop at the first match."}),
    f"{TREE}/patterns.json": dumped({"cross_discipline": [], "project_specific": [], "lessons_from_benchmarks": []}),
    CIVIL: dumped({"discipline": "Civil", "what_to_watch": ["Manhole inverts."], "learned": ["Sewers fall east."]}),
    f"{TREE}/disciplines/doors.json": dumped({"discipline": "Doors", "learned": ["A door tag gives only a number."]}),
}
SPECIALISTS = {
    ".claude/agents/billing.md": "You look after invoices.\n",
    GOTCHAS: "# Gotchas\n\n"
    + gotcha("Amounts are in cents", "Never divide by a hundred twice.")
    + "\n---\n\n"
    + gotcha("Refunds are never retried", "A failed refund stays failed."),
    ".claude/agents/security.md": "You guard the vault.\n",
    ".claude/agents/security/gotchas.md": "# Gotchas\n\n" + gotcha("Sessions", "The walrus expires.", "auth/login.py"),
    ".claude/agents/storage.md": "You own the schema in db/tables.\n",
    "pay/ledger.py": "RETRIES = 0\n",
    "auth/login.py": "def log_in(): ...\n",
    "db/tables/schema.sql": "CREATE TABLE invoices (cents INTEGER);\n",
}
