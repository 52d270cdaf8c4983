"""The pending proposals, with a filter by warning, agent, origin and branch."""

from collections import Counter
from collections.abc import Callable, Iterable
from functools import partial

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QMenu

from studio.ui.inbox.state import InboxState
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.labels import ElidedLabel
from studio.ui.widgets.layout import STRETCH, ListPane, column, row
from studio.ui.widgets.menus import PopupMenu, add_item
from studio.ui.widgets.row_list import Row, RowList
from studio.ui.wording import age
from studio.wording import counted
from studio.workspace.records import ORIGINS, Proposal

_WARNED, _UNWARNED = "With warnings", "Without warnings"
_ABOUT_BUDGETS = "These files are longer than an agent reads well. That holds back no approval"


def origin_of(proposal: Proposal) -> str:
    return "Draft" if proposal.kind.by_hand else ORIGINS.get(proposal.origin, proposal.origin.capitalize())


def _broadest_first(choice: tuple[str, int]) -> tuple[bool, str]:
    return choice[0] not in (_WARNED, _UNWARNED), choice[0]


class ProposalList(ListPane):
    def __init__(
        self, state: InboxState, show_rejected: Callable[[], object], show_file: Callable[[str], object]
    ) -> None:
        self._state, self._show_file = state, show_file
        self._wanted = {"warning": "", "agent": "", "origin": "", "branch": ""}
        self.rows = RowList("Proposals", many=True)
        self._count = ElidedLabel(role="caption", tone="muted")
        self._filter = Button("Filter", icon="list-filter", kind="quiet")
        heading = row(self._count, self._filter, margins=(18, 6, 8, 0), grow=self._count)
        rejected = Button("Rejected and discarded", show_rejected, icon="archive-restore", kind="quiet")
        self._budgets = Button("", self._open_budgets, icon="info", kind="quiet", tip=_ABOUT_BUDGETS)
        foot = column(row(self._budgets, STRETCH), row(rejected, STRETCH), margins=(10, 4, 8, 12), spacing=0)
        layout = column(heading, self.rows, foot, spacing=0)
        super().__init__(layout)
        self.rows.setViewportMargins(0, 4, 0, 0)
        self._budgets.hide()
        self._menu = QMenu(self)
        self._menu.aboutToShow.connect(self._fill_menu)
        self._filter.setMenu(self._menu)
        state.verdicts_changed.connect(self._show_progress)

    def show_proposals(self) -> None:
        everything = self._state.proposals.values()
        shown = [proposal for proposal in everything if self._passes(proposal)]
        if not shown:
            self._wanted, shown = dict.fromkeys(self._wanted, ""), list(everything)
        chosen = " · ".join(filter(None, self._wanted.values()))
        self._count.setText(
            f"{len(shown)} of {len(everything)}: {chosen}" if chosen else counted(len(shown), "proposal")
        )
        self._count.set_tone("accent" if chosen else "muted")
        self.rows.set_rows(map(self._row, shown))
        budgets = self._state.warnings.budgets if everything else ()
        self._budgets.setText(f"{counted(len(budgets), 'budget')} exceeded")
        self._budgets.setVisible(bool(budgets))

    def _open_budgets(self) -> None:
        menu = PopupMenu(self)
        for path, message in self._state.warnings.budgets:
            add_item(menu, message, partial(self._show_file, path))
        menu.popup(self._budgets.mapToGlobal(QPoint(0, -menu.sizeHint().height() - 4)))

    def select(self, proposal_id: str) -> None:
        """Lifts the filter if that hides it."""
        if not self.rows.select(proposal_id):
            self._wanted = dict.fromkeys(self._wanted, "")
            self.show_proposals()
            self.rows.select(proposal_id)

    def _passes(self, proposal: Proposal) -> bool:
        facets = {"agent": proposal.agents, "origin": (origin_of(proposal),), "branch": (proposal.branch,)}
        facets["warning"] = self._warning_kinds(proposal)
        return all(self._wanted[facet] in ("", *values) for facet, values in facets.items())

    def _warning_kinds(self, proposal: Proposal) -> tuple[str, ...]:
        if kinds := self._state.warnings_on(proposal):
            return (_WARNED, *kinds)
        return (_UNWARNED,) if all(c.id in self._state.warnings.labels for c in proposal.changes) else ()

    def _row(self, proposal: Proposal) -> Row:
        agents = proposal.agents[0] if len(proposal.agents) == 1 else counted(len(proposal.agents), "agent")
        approved, rejected = self._state.tally(proposal.id)
        total, decided = len(proposal.changes), approved + rejected
        warnings = self._state.warnings_on(proposal) if decided < total else []
        times = max(self._state.cards.times(proposal, change) for change in proposal.changes)
        parts = [f"Proposed {times:,} times" if times > 1 and total == 1 else ""]
        parts += [] if proposal.branch in ("", self._state.session.branch) else [f"From {proposal.branch}"]
        parts += [origin_of(proposal), agents if proposal.agents else "", counted(total, "change")]
        parts += [] if proposal.kind.reuses_id else [age(proposal.created)]
        detail = " · ".join(filter(None, parts))
        if rejected == total:
            return Row(proposal.id, proposal.title, f"Rejected · {detail}", tone="danger", icon="x")
        if decided == total:
            tone = "neutral" if rejected else "success"
            return Row(proposal.id, proposal.title, detail, tone=tone, icon="circle-check")
        progress, shared = f"{decided}/{total}" if decided else "", "users" if proposal.rights == "shared" else ""
        tone, icon = ("warning", "triangle-alert") if warnings else ("accent", shared)
        return Row(proposal.id, proposal.title, detail, progress, tone, icon, warnings=tuple(warnings))

    def _show_progress(self, proposal_id: str) -> None:
        if proposal := self._state.proposals.get(proposal_id):
            self.rows.replace_row(self._row(proposal))

    def _fill_menu(self) -> None:
        self._menu.clear()
        proposals = self._state.proposals.values()
        if kinds := [kind for proposal in proposals for kind in self._warning_kinds(proposal)]:
            self._add_choices("warning", "With or without warnings", kinds)
            self._menu.addSeparator()
        self._add_choices("origin", "Any origin", map(origin_of, proposals))
        self._menu.addSeparator()
        self._add_choices("agent", "Any agent", (name for proposal in proposals for name in proposal.agents))
        if len(set(branches := [proposal.branch for proposal in proposals if proposal.branch])) > 1:
            self._menu.addSeparator()
            self._add_choices("branch", "Any branch", branches)

    def _add_choices(self, facet: str, anything: str, values: Iterable[str]) -> None:
        for value, number in [("", 0), *sorted(Counter(values).items(), key=_broadest_first)]:
            text = f"{value} ({number})" if value else anything
            add_item(self._menu, text, partial(self._narrow, facet, value), checked=self._wanted[facet] == value)

    def _narrow(self, facet: str, value: str) -> None:
        self._wanted[facet] = value
        if not any(map(self._passes, self._state.proposals.values())):
            self._wanted = dict.fromkeys(self._wanted, "") | {facet: value}
        self.show_proposals()
