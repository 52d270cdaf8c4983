"""Finds rows of the Knowledge tree by their labels, and uses them with the mouse."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from studio.workspace.records import MY_EDITS
from tests.support.teaching import gotcha

GOTCHAS, PATTERNS = ".claude/agents/pay/gotchas.md", ".claude/agents/pay/patterns.md"
CIVIL = "identity/experience/disciplines/civil.json"


FILES = {
    ".claude/agents/pay.md": "---\nname: pay\ndescription: Payments.\n---\n\nYou handle payments.\n",
    GOTCHAS: "\n".join(
        [
            "# Gotchas\n\nRead these first.\n",
            gotcha("Cents", "Amounts are whole cents."),
            gotcha("Order", "Webhooks arrive out of order."),
            gotcha("Keys", "Each refund needs a key of its own."),
        ]
    ),
    PATTERNS: "# Patterns\n\n## Pattern: Retry\n**Added**: 2026-03-01\n\nRetry with a longer pause each time.\n",
    "pay/ledger.py": "",
    "pay/webhooks.py": "",
    "identity/soul.json": '{"name": "Clerk", "role": "A plan reader"}\n',
    CIVIL: '{\n  "discipline": "civil",\n  "learned": [\n    "Feet are decimal.",\n    "Slopes are in percent."\n  ],\n'
    '  "common_superintendent_questions": ["How deep?"],\n  "what_to_watch": []\n}\n',
    "expert/expert-prompt.md": "You are the expert.\n",
    "expert/iteration-0/pitfalls.md": "# Pitfalls\n\n## Old\n\nThis was dropped later.\n",
    "expert/iteration-1/pitfalls.md": "# Pitfalls\n\n## Acks\n\nAck after storing.\n",
    "expert/current": "iteration-1",
    "AGENTS.md": "# Notes\n\n## Build\n\n- Run make first.\n- Never edit dist.\n\n## Style\n\n- Use tabs.\n",
}


def my_edits(folder):
    from studio.review.store import Store

    proposal = Store(folder.open()).proposal(MY_EDITS)
    return list(proposal.changes) if proposal else []


class Browser:
    def __init__(self, window):
        self.window = window
        self.page = window.go("knowledge")
        self.tree = self.page.tree

    def children(self, *labels):
        key = self.open(*labels).key if labels else ""
        return [self.tree.rows.nodes[child] for child in self.tree.rows.rows.get(key, [])]

    def labels(self, *labels):
        return [node.label for node in self.children(*labels)]

    def node(self, *labels):
        """Opens the rows above it."""
        found = [node for node in self.children(*labels[:-1]) if node.label == labels[-1]]
        assert found, f"No {labels[-1]!r} among {self.labels(*labels[:-1])}"
        return found[0]

    def open(self, *labels):
        node = self.node(*labels)
        self.tree.expand(self.tree.rows.index_of(node.key))
        self.window.idle()
        return node

    def point(self, node, down=0.5):
        index = self.tree.rows.index_of(node.key)
        self.tree.scrollTo(index)
        area = self.tree.visualRect(index)
        return QPoint(area.center().x(), area.y() + int(area.height() * down))

    def select(self, *labels):
        QTest.mouseClick(self.tree.viewport(), Qt.MouseButton.LeftButton, pos=self.point(self.node(*labels)))
        self.tree.setFocus()
        self.window.idle()
        assert self.current == labels[-1]

    def drag(self, source, target, down=0.5):
        source, target, viewport = self.node(*source), self.node(*target), self.tree.viewport()
        QTest.mousePress(viewport, Qt.MouseButton.LeftButton, pos=self.point(source))
        QTest.mouseMove(viewport, self.point(target, down))
        QTest.mouseRelease(viewport, Qt.MouseButton.LeftButton, pos=self.point(target, down))
        self.window.idle()

    @property
    def current(self):
        return self.tree.current().label

    def entry_text(self):
        return self.window.find("Entry").toPlainText().strip()
