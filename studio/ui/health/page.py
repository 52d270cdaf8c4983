"""The Health screen: the few findings to start with, then every rule's own list."""

from PySide6.QtWidgets import QStackedWidget, QWidget

from studio.checks.finding import SEVERITIES, Finding
from studio.checks.report import Report, SelectedFindings
from studio.jobs import Control
from studio.review import Inbox
from studio.ui.health import finding_actions
from studio.ui.health.card import FindingCard
from studio.ui.health.monitor import monitor_of
from studio.ui.screen import Page, Place
from studio.ui.session import Changed
from studio.ui.shell import Shell
from studio.ui.tidy import show_tidy
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.card_column import CardColumn
from studio.ui.widgets.cards import EmptyState, Link
from studio.ui.widgets.drop_downs import NarrowBox
from studio.ui.widgets.labels import ElidedLabel, Label
from studio.ui.widgets.layout import STRETCH, ListPane, boxed, column, row
from studio.ui.widgets.row_list import Row, RowList
from studio.wording import counted, listed

_START, _SILENCED = "start", "silenced"
_HEADINGS = {"error": "Errors", "warning": "Warnings", "hint": "Hints"}
_SILENCED_WHY = "Someone looked at these. Each stays quiet until its entry or its evidence changes."


class HealthPage(Page):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell.session, shell.stack)
        self.shell = shell
        self._monitor = monitor_of(shell)
        self._report: Report | None = None
        self._selection: SelectedFindings | None = None
        self._shown: list[Finding] = []
        self._group = _START
        self._proposed: dict[str, str] = {}
        self._names: list[str] = []

        self._agent = NarrowBox("Agent")
        self._agent.activated.connect(self._select)
        self._groups = RowList("Kinds of finding")
        self._groups.chosen.connect(self._choose)
        self._state = ElidedLabel(role="small", tone="muted")
        again = Button("", self._monitor.check_now, icon="refresh-cw", kind="quiet", tip="Check again")
        foot = row(self._state, STRETCH, again, margins=(18, 4, 10, 8))
        side = column(row(self._agent, margins=(10, 10, 10, 0)), self._groups, foot, spacing=0, grow=self._groups)

        self._title = ElidedLabel(role="title")
        self._why = Label(tone="muted", wrap=True)
        self._fix_all = Button("Propose all fixes", self._propose_all, icon="wrench")
        tidy = Button("Tidy…", self._start_tidy, icon="brush-cleaning", tip="Have a model propose merges and removals")
        self._rest = Label(tone="muted", wrap=True)
        head = column(row(self._title, STRETCH, self._fix_all, tidy), self._why, margins=(0, 18, 0, 0), spacing=4)
        tail = column(self._rest, margins=(0, 0, 0, 18))
        self._cards = CardColumn(
            lambda: FindingCard(shell), self._fill, boxed(head), boxed(tail), later=self.session.later
        )
        self._cards.setAccessibleName("Findings")
        self._stack = QStackedWidget(self)
        self._stack.addWidget(self._cards)
        self._empty: tuple[str, QWidget] | None = None
        self.setLayout(row(ListPane(side), self._stack, spacing=0, grow=self._stack))
        self.first_focus = self._groups
        self._monitor.changed.connect(self._follow)

    def refresh(self, changed: Changed) -> None:
        workspace, snapshot = self.session.workspace, self.session.snapshot

        def proposed(_: Control) -> dict[str, str]:
            pending = Inbox(workspace).pending(snapshot).proposals
            return {key: each.id for each in pending if each.origin == "health" for key in each.sources}

        names = list(dict.fromkeys(agent.name for agent in snapshot.agents))
        if names != self._names or not self._agent.count():
            chosen, self._names = self._agent_name(), names
            self._agent.clear()
            self._agent.addItems(["All agents", *names])
            self._agent.setCurrentIndex(names.index(chosen) + 1 if chosen in names else 0)
        self.session.read("health.proposed", proposed, self._show_proposed)
        # A mark has already been taken into account, and a check for each would keep a large workspace busy.
        if not changed.paths or not all(path.startswith(".studio/marks/") for path in changed.paths):
            self._monitor.catch_up()
        self._follow()

    def reveal(self, place: Place) -> None:
        name = next((agent.name for agent in self.session.snapshot.agents if place.agent in (agent.id, agent.name)), "")
        self._agent.setCurrentIndex(self._names.index(name) + 1 if name in self._names else 0)
        self._select()

    def _agent_name(self) -> str:
        return self._agent.currentText() if self._agent.currentIndex() > 0 else ""

    def _follow(self) -> None:
        monitor = self._monitor
        self._state.setText("Checking…" if monitor.running else "The check failed" if monitor.error else "Up to date")
        if error := monitor.error:
            self._report = None
            self._show_empty(
                "circle-alert", "The check did not finish", error.message, ("Try again", monitor.check_now)
            )
        elif monitor.report is None:
            self._show_empty("heart-pulse", "Checking…", "Each entry is compared with the code and with the others.")
        elif monitor.report is not self._report:
            self._report = monitor.report
            self._select()

    def _select(self) -> None:
        report, name = self._report, self._agent_name()
        if report:
            self.session.read("health.select", lambda _: report.of_agent(name) if name else report.everyone, self._list)

    def _list(self, selection: SelectedFindings) -> None:
        self._selection = selection
        rows = [Row(_START, "Start here", badge=str(len(selection.leading()) or ""), tone="accent")]
        placed: set[str] = set()
        for severity in SEVERITIES:
            rules = [r for r in self._report.rules if selection.count(r.name, severity)] if self._report else []
            if rules := [rule for rule in rules if rule.name not in placed]:
                placed |= {rule.name for rule in rules}
                rows.append(Row(severity, _HEADINGS[severity], heading=True))
                tone = finding_actions.TONES[severity]
                rows += [
                    Row(rule.name, rule.label, badge=f"{selection.count(rule.name):,}", tone=tone) for rule in rules
                ]
        if selection.silenced:
            rows.append(Row("answered", "Answered", heading=True))
            rows.append(Row(_SILENCED, "Marked as still true", badge=f"{len(selection.silenced):,}"))
        group = self._group
        self._groups.set_rows(rows)
        if all(each.key != group for each in rows):
            self._groups.select(_START)
        if self._group == group:
            self._show_group(keep_scroll=True)

    def _choose(self, chosen: Row | None) -> None:
        if chosen and chosen.key != self._group:
            self._group = chosen.key
            self._show_group(keep_scroll=False)

    def _show_proposed(self, proposed: dict[str, str]) -> None:
        if proposed != self._proposed:
            self._proposed = proposed
            self._offer_all()
            self._cards.refill()

    def _show_group(self, *, keep_scroll: bool) -> None:
        selection, report = self._selection, self._report
        if not selection or not report:
            return
        rule = next((rule for rule in report.rules if rule.name == self._group), None)
        if rule:
            title, why, shown, total = rule.label, rule.why, selection.of_rule(rule.name), selection.count(rule.name)
            rest = f"These are the first {len(shown)} of {total:,}. Choose an agent to see its own."
        elif self._group == _SILENCED:
            title, why, shown, total, rest = "Marked as still true", _SILENCED_WHY, list(selection.silenced), 0, ""
        else:
            shown, total = selection.leading(), selection.count()
            counts = [counted(n, severity) for severity in SEVERITIES if (n := selection.count("", severity))]
            title, why = "Start here", f"The findings most worth your time, out of {listed(counts)}."
            rest = f"{counted(total - len(shown), 'more finding')} can be found by kind on the left."
        if not shown:
            text = "No check found anything. A model can still look for lessons to merge or correct."
            self._show_empty("circle-check", "All is well", text, ("Tidy…", self._start_tidy))
            return
        self._title.setText(title)
        self._why.setText(why)
        self._rest.setText(rest if total > len(shown) else "")
        unchanged, self._shown = keep_scroll and shown == self._shown, shown
        self._offer_all()
        self._stack.setCurrentWidget(self._cards)
        if not unchanged:
            self._cards.set_count(len(shown), keep_scroll=keep_scroll)

    def _fill(self, card: FindingCard, index: int) -> None:
        finding = self._shown[index]
        labels = {rule.name: rule.label for rule in self._report.rules} if self._report else {}
        card.show_finding(
            finding,
            labels.get(finding.rule, "") if self._group != finding.rule else "",
            proposal=self._proposed.get(finding.key, ""),
            silenced=self._group == _SILENCED,
        )

    def _without_a_choice(self) -> list[Finding]:
        """Those of the shown rule that have exactly one fix, and no proposal yet."""
        own = [finding for finding in self._shown if finding.rule == self._group and len(finding.fixes) == 1]
        return [finding for finding in own if finding.key not in self._proposed]

    def _offer_all(self) -> None:
        count = len(self._without_a_choice())
        self._fix_all.setText(f"Propose {count} fixes")
        self._fix_all.setVisible(count > 1)

    def _propose_all(self) -> None:
        finding_actions.propose(self.shell, [(finding, finding.fixes[0]) for finding in self._without_a_choice()])

    def _start_tidy(self) -> None:
        name = self._agent_name()
        show_tidy(self.shell, next((agent.id for agent in self.session.snapshot.agents if agent.name == name), ""))

    def _show_empty(self, icon: str, title: str, text: str, *links: Link) -> None:
        if self._empty and self._empty[0] != title + text:
            self._stack.removeWidget(self._empty[1])
            self._empty[1].deleteLater()
            self._empty = None
        if self._empty is None:
            self._empty = (title + text, EmptyState(icon, title, text, *links))
            self._stack.addWidget(self._empty[1])
        self._stack.setCurrentWidget(self._empty[1])
