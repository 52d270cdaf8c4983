"""A workspace with a dated history, for the Overview and the report."""

import json

from tests.support.harness import write_tree

BILLING, SECURITY = "docs/specialist-knowledge/billing/gotchas.md", "docs/specialist-knowledge/security/gotchas.md"
HOSTILE = "<script>alert(1)</script> | [a](https://example.com) <img src=x>"
LESSONS = {
    "Refunds": "A refund reverses the ledger line and never deletes it.",
    "Rounding": "Round half to even, once, at the very end of an invoice.",
    "Locks": "The nightly job in `jobs/lock.py` freezes whatever was sent.",
    "Waivers": "No payment leaves before the signed waiver has come back.",
    "Banks": "Only one transfer file is accepted on each working day.",
    "Tokens": "Rotate signing keys quarterly and keep the last pair.",
    "Uploads": "Sniff every upload, whatever its name claims to be.",
    HOSTILE: "Quoted markup </p></details><h1>must</h1> stay as written.",
}


def gotchas(*titles, **reworded):
    return "# Gotchas\n" + "".join(f"\n## {title}\n\n{(LESSONS | reworded)[title]}\n" for title in titles)


def result(query, engine, score, **more):
    return {"query": query, "engine": engine, "response": "An answer.", "grounding_score": score, **more}


def three_months(repo, monkeypatch):
    """In February 2025 billing moves, gains three lessons, rewords one and loses one. Security loses one in March."""

    def commit(day, files):
        with monkeypatch.context() as patch:
            for name in ("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"):
                patch.setenv(name, f"2025-{day}T12:00:00")
            repo.commit(files, f"Work of {day}")

    first_home = ".claude/agents/billing/gotchas.md"
    definitions = {
        f".claude/agents/{name}.md": f"# {name}\n\n## Role\n\nReview it.\n" for name in ("billing", "security")
    }
    start = {first_home: gotchas("Refunds", "Rounding", "Locks"), SECURITY: gotchas("Tokens", "Uploads")}
    commit("01-10", {**definitions, **start, "jobs/lock.py": "LOCK = 1\n"})
    commit("02-01", {first_home: None, BILLING: gotchas("Refunds", "Rounding", "Locks", "Waivers")})
    reworded = "A refund reverses the ledger line and never, ever deletes it."
    commit("02-28", {BILLING: gotchas("Refunds", "Locks", "Waivers", "Banks", HOSTILE, Refunds=reworded)})
    write_tree(repo)
    march = [result("How many doors?", "quick", 0.9), result("How deep?", "quick", 0.2)]
    april = [result("how many doors?", "quick", 0.6), result("How deep?", "careful", 1, timestamp="2025-04-09T10:00")]
    runs = {
        "benchmarks/results/2025-03-02.json": json.dumps(march),
        "benchmarks/results/run-20250405.json": json.dumps(april),
    }
    commit("03-01", {SECURITY: gotchas("Tokens"), "jobs/lock.py": None, **runs})
    return repo
