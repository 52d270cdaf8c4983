"""An agent whose code has moved on since its lessons were written."""

from tests.support.editing import FILES

GOTCHAS = ".claude/agents/pay/gotchas.md"
LESSONS = {
    "Invoices lock": ("pay/invoices.py", "A sent invoice locks once `LOCK_AFTER` seconds have passed."),
    "Rates": ("pay/rates.py", "Tax rates come from one table."),
    "Rounding": ("pay/invoices.py", "Call `round_money` on every line."),
    "Retainage per trade": ("pay/retainage.py", "Retainage is held per trade, so read the rate on the contract line."),
    "Retainage rate": ("pay/trades.py", "Read the retainage rate from the contract line, as it is held per trade."),
    "Be careful": ("pay/trades.py", "Think before changing anything."),
}
INVOICES = "class Invoice:\n    LOCK_AFTER = 300\n\n\ndef round_money(amount):\n    return round(amount)\n"


def section(title):
    path, body = LESSONS[title]
    return f"## Gotcha: {title}\n**Added**: 2026-03-01\n**Related files**: `{path}`\n\n{body}\n"


def gotchas(*titles):
    return "\n".join(["# Gotchas\n", *map(section, titles)])


def aged(repo):
    code = {"pay/invoices.py": INVOICES, "pay/rates.py": "RATES = {'north': 19, 'south': 7}\n"}
    repo.commit(FILES | code | {"pay/retainage.py": "", "pay/trades.py": "", GOTCHAS: gotchas(*LESSONS)})
    repo.git("mv", "pay/rates.py", "pay/tax.py")
    repo.commit({"pay/invoices.py": INVOICES.replace("300", "30").replace("round_money", "to_cents")}, "Lock sooner")
    return repo
