"""The Lab screen: a list of tiers and cohorts, and the chosen one beside it."""

from collections.abc import Callable, Iterator

from PySide6.QtWidgets import QMenu, QWidget

from studio.lab.drafted_changes import read_packages
from studio.lab.ledger import Cohort, Ledger, TierRecord
from studio.lab.package import Package
from studio.lab.records import Tier
from studio.lab.store import LabStore
from studio.ui.lab.dialogs import ImportRunsDialog
from studio.ui.lab.grid_view import GridView
from studio.ui.lab.guidance_view import GuidanceView
from studio.ui.lab.live_view import LiveView
from studio.ui.lab.markdown_import import AssignmentsDialog, ChooseReviewsDialog
from studio.ui.lab.package_view import PackageView
from studio.ui.lab.result_form import ResultDialog
from studio.ui.lab.run_dialog import open_run_dialog
from studio.ui.lab.running_cohorts import RunningCohorts
from studio.ui.lab.tier_dialog import TierDialog
from studio.ui.lab.tier_view import TierView
from studio.ui.screen import Page, Place
from studio.ui.session import Changed
from studio.ui.shell import Shell
from studio.ui.widgets.buttons import Button
from studio.ui.widgets.cards import EmptyState, Strip
from studio.ui.widgets.dialog import show_text
from studio.ui.widgets.layout import STRETCH, ListPane, clear, column, row
from studio.ui.widgets.row_list import Row, RowList
from studio.ui.wording import day_in_words
from studio.wording import counted

_GUIDANCE, _GRID = "guidance", "grid"


class LabPage(Page):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell.session, shell.stack)
        self.shell = shell
        self._activity = self.session.keep(RunningCohorts, shell)
        self._ledger: Ledger | None = None
        self._tiers: tuple[TierRecord, ...] = ()
        self._packages: dict[str, Package] = {}
        self._wanted = ""
        self._view: tuple[str, QWidget] | None = None
        self._list = RowList("Tiers and cohorts")
        results = Button("Add results")
        menu = QMenu(results)
        menu.addAction("Import run records…", self._import)
        menu.addAction("Import written reviews…", self._import_reviews)
        menu.addAction("Enter a cohort's result…", lambda: self._enter())
        menu.addSeparator()
        menu.addAction("Make tiers from assignment files…", self._import_tiers)
        results.setMenu(menu)
        buttons = row(Button("New tier…", self._edit_tier, icon="plus"), results, STRETCH, margins=(8, 12, 8, 12))
        self._side = ListPane(column(self._list, buttons, spacing=0))
        self._problems = Strip()
        self._holder = column()
        main = column(self._problems, self._holder, spacing=0, grow=self._holder)
        self.setLayout(row(self._side, main, spacing=0, grow=main))
        self._problems.hide()
        # Hidden later, the list would throw the keyboard to the sidebar.
        self._side.hide()
        self.first_focus = self._list
        self._list.chosen.connect(self._show_chosen)
        self._activity.changed.connect(self._load)
        self._activity.requested.connect(self._list.follow)
        self._activity.started.connect(self._started)

    def refresh(self, changed: Changed) -> None:
        self._load()

    def reveal(self, place: Place) -> None:
        self._go(str(place.detail or ""))

    def _go(self, key: str) -> None:
        """It may name something that was only just written, so it is looked for after the next load."""
        self._wanted = key
        self._list.follow()
        self._load()

    def _started(self, cohort: str) -> None:
        self._list.set_rows(self._rows())
        if self._list.follows:
            self._list.select(f"cohort:{cohort}")

    def _load(self) -> None:
        workspace = self.session.workspace

        def read(_: object) -> tuple[Ledger, dict[str, Package]]:
            snapshot = workspace.snapshot()
            ledger = LabStore(workspace).ledger(snapshot)
            return ledger, read_packages(workspace, ledger, snapshot)

        self.session.read("lab", read, self._loaded)

    def _loaded(self, found: tuple[Ledger, dict[str, Package]]) -> None:
        self._ledger, self._packages = found
        self._tiers, problems = self._ledger.tiers, self._ledger.problems
        details = ("Details", lambda: show_text(self, "Lab files that cannot be read", "\n\n".join(problems)))
        self._problems.show_notice(f"{counted(len(problems), 'lab file')} cannot be read.", "warning", details)
        self._problems.setVisible(bool(problems))
        self._side.setVisible(bool(self._ledger.tiers))
        self._list.set_rows(self._rows())
        wanted, self._wanted = self._wanted, ""
        dialogs: dict[str, Callable[[], None]] = {
            "new tier": self._edit_tier,
            "import": self._import,
            "assignments": self._import_tiers,
            "reviews": self._import_reviews,
        }
        if wanted in dialogs:
            dialogs[wanted]()
        if self._list.follows:
            self._list.select(wanted)
        self._show_chosen()

    def _rows(self) -> Iterator[Row]:
        if not self._ledger or not self._ledger.tiers:
            return
        if self._ledger.cohorts:
            yield Row(_GRID, "Results of all tiers", "By the expert's iteration", icon="chart-line")
        yield Row("tiers", "Tiers: assignments for newcomers", heading=True)
        yield from map(_tier_row, self._ledger.tiers)
        written = sum(note.kind == "feedback" and not note.replaces for note in self._ledger.notes)
        yield Row("reviewers", "Reviewers", heading=True)
        yield Row(_GUIDANCE, "Feedback and guidance", counted(written, "contribution"))
        running = self._activity.running
        cohorts = sorted(self._ledger.cohorts, key=lambda cohort: cohort.header.started_at, reverse=True)
        if running or cohorts:
            yield Row("cohorts", "Cohorts: attempts at a tier", heading=True)
        for name, live in running.items():
            yield Row(f"cohort:{name}", live.cohort.full_title, live.facts, "Running", "accent")
        yield from (self._cohort_row(cohort) for cohort in cohorts if cohort.id not in running)

    def _cohort_row(self, cohort: Cohort) -> Row:
        header = cohort.header
        iteration = "" if header.iteration is None else f"iteration {header.iteration}"
        day = day_in_words(header.started_at.astimezone())
        detail = " · ".join(filter(None, [cohort.figures.passed_text, iteration, day]))
        waiting = self._packages[cohort.id].waits
        badge = "Not committed" if not cohort.committed else "To review" if waiting else ""
        return Row(f"cohort:{cohort.id}", cohort.full_title, detail, badge, "warning")

    def _show_chosen(self) -> None:
        if not self._ledger:
            return
        chosen = self._list.current()
        kind, _, name = (chosen.key if chosen else "").partition(":")
        kind = "live" if kind == "cohort" and name in self._activity.running else kind
        if not self._view or self._view[0] != f"{kind}:{name}":
            clear(self._holder)
            self._view = (f"{kind}:{name}", self._build(kind, name))
            self._holder.addWidget(self._view[1])
        match self._view[1]:
            case TierView() as view:
                view.show_tier(self._ledger.tier(name))
            case PackageView() as view if name in self._packages:
                view.show_package(self._packages[name])
            case GridView() as view:
                view.show_grid(self._ledger)
            case GuidanceView() as view:
                view.show_guidance(self._ledger)

    def _build(self, kind: str, name: str) -> QWidget:
        if kind == "tier":
            return TierView(self.shell, self._edit_tier, lambda: open_run_dialog(self.shell, self._activity, name))
        if kind == "live":
            return LiveView(self._activity, self._activity.running[name])
        if kind == "cohort":
            return PackageView(self.shell, self._activity, name, self._enter)
        if kind == _GRID:
            return GridView(self._go)
        if kind == _GUIDANCE:
            return GuidanceView(self.shell)
        return EmptyState(
            "flask-conical",
            "Find out what your docs leave out",
            "A newcomer agent attempts an assignment with only the docs, while your expert watches in silence. "
            "Where it struggles, the docs or the expert have something to learn.",
            ("New tier…", self._edit_tier),
            ("From assignment files…", self._import_tiers),
            ("Import reviews…", self._import_reviews),
            ("Import runs…", self._import),
            ("Enter a result…", self._enter),
        )

    def _edit_tier(self, tier: Tier | None = None) -> None:
        TierDialog(self.shell, tier, lambda name: self._go(f"tier:{name}")).open()

    def _import(self) -> None:
        def imported(cohort: str) -> None:
            self._go(f"cohort:{cohort}")
            if cohort not in self._packages:
                self._activity.direct(cohort)

        ImportRunsDialog(self.shell, self._tiers, imported).open()

    def _import_tiers(self) -> None:
        AssignmentsDialog(self.shell, lambda name: self._go(f"tier:{name}")).open()

    def _import_reviews(self) -> None:
        ChooseReviewsDialog(self.shell, self._tiers, lambda: self._go(_GRID)).open()

    def _enter(self, corrected: Cohort | None = None) -> None:
        ResultDialog(self.shell, self._tiers, lambda cohort: self._go(f"cohort:{cohort}"), corrected).open()


def _tier_row(record: TierRecord) -> Row:
    detail = f"{record.phase.title} · {counted(len(record.cohorts), 'cohort')}"
    icon = "graduation-cap" if record.graduated else ""
    return Row(f"tier:{record.tier.id}", record.tier.title, detail, tone="success", icon=icon)
