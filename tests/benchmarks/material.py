"""Fills throwaway workspaces with things to review, and picks what to look up. The same workspace gives the same."""

import random
import re
from collections import Counter
from contextlib import closing

from studio.knowledge.change import add_entry, edit_entry
from studio.review import Inbox
from studio.workspace import Workspace
from studio.workspace.records import Note, Proposal


def open_documents(snapshot):
    """Markdown files of several entries that a model may change."""
    for agent in snapshot.agents:
        for info in agent.documents:
            if info.access == "open" and (document := snapshot.document(info.path)).split in ("h2", "h3"):
                yield document


def words_of(folder):
    with closing(Workspace(folder)) as workspace:
        documents = zip(range(30), open_documents(workspace.snapshot()), strict=False)
        return re.findall(r"\b[a-z]{3,}\b", " ".join(entry.text for _, each in documents for entry in each.entries))


def file_proposals(folder, count, most_changes):
    """Adds and rewordings, with evidence and reasons, spread over the documents. No two touch the same entry."""
    chance, words = random.Random(1), words_of(folder)

    def sentence(length):
        return " ".join(chance.choices(words, k=length)).capitalize() + "."

    with closing(Workspace(folder)) as workspace:
        inbox, snapshot = Inbox(workspace), workspace.snapshot()
        documents = [document for _, document in zip(range(count), open_documents(snapshot), strict=False)]
        for number in range(count):
            turn, place = divmod(number, len(documents))
            document = documents[place]
            changes = [
                add_entry(document, f"## {sentence(5)}\n\n{sentence(40)}", reasoning=sentence(14))
                for _ in range(1 + number % most_changes)
            ]
            if number % 2 and turn < len(document.entries):
                entry = document.entries[turn]
                changes[0] = edit_entry(document, entry, f"{entry.text}\n\n{sentence(8)}", reasoning=sentence(14))
            evidence = (Note(label="Feedback", text=sentence(20)),)
            proposal = Proposal(title=sentence(5), origin="feedback", model="scripted", evidence=evidence)
            inbox.file(proposal.with_changes(changes), snapshot)


def long_file(folder):
    """A text of 5,000 lines in 500 sections, and the same with one line of each section reworded."""
    chance, words = random.Random(2), words_of(folder)
    before, after = [], []
    for number in range(500):
        lines = [f"## Lesson {number}", *(" ".join(chance.choices(words, k=10)) for _ in range(8)), ""]
        before += lines
        lines[4] = " ".join([*lines[4].split()[:4], "reworded", *chance.choices(words, k=2), *lines[4].split()[6:]])
        after += lines
    return "\n".join(before) + "\n", "\n".join(after) + "\n"


def queries(folder):
    """The commonest word, a rare one, two words together, and one that is nowhere."""
    ranked = [word for word, _ in Counter(words_of(folder)).most_common()]
    return [ranked[0], ranked[-1], f"{ranked[50]} {ranked[len(ranked) // 2]}", "qxjwq"]


def most_changed(folder, changed_paths):
    """The path of the document with the longest history, and the lines of its first entry."""
    with closing(Workspace(folder)) as workspace:
        snapshot = workspace.snapshot()
        path = next(path for path, _ in Counter(changed_paths).most_common() if snapshot.info(path))
        entry = snapshot.document(path).entries[0]
        return path, entry.line, entry.line + entry.text.count("\n")
