"""A small specialist to plant faults in."""

DEFINITION = ".claude/agents/billing.md"
GOTCHAS = ".claude/agents/billing/gotchas.md"
REFUNDS = "A refund can arrive before its charge. Hold the refund until the charge is in the ledger."
CENTS = "Amounts are whole cents. Convert with `to_minor_units` at the edge of the service."
WEBHOOKS = "Webhook signatures expire after 5 minutes, so verify them before queueing."


def lesson(title, body, related="`src/ledger.py`", added="2026-03-02"):
    fields = [f"**{name}**: {value}" for name, value in (("Added", added), ("Related files", related)) if value]
    return "\n".join([f"## Gotcha: {title}", *fields, "", body])


def gotchas(*more):
    entries = [lesson("Refund order", REFUNDS), lesson("Cents", CENTS), lesson("Signatures", WEBHOOKS), *more]
    return "# Gotchas\n\n" + "\n\n".join(entries) + "\n"


def billing(*more):
    return {
        DEFINITION: "Be exact. Every payment request must carry an idempotency key from the caller.\n",
        GOTCHAS: gotchas(*more),
        "src/ledger.py": "def to_minor_units(amount):\n    return round(amount * 100)\n",
    }
