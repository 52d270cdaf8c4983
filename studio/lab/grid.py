"""Tiers against the expert's iterations."""

from dataclasses import dataclass

from studio.lab.cohort_figures import Figures, pooled
from studio.lab.ledger import Cohort, Ledger, TierRecord

GOAL = "The goal is a pass at the first review with no hint. The time is one worker's, on average."


@dataclass(frozen=True)
class GridRow:
    """A variant of the assignment, or docs with draft patches, is a `group` with a row of its own."""

    record: TierRecord
    group: str
    cells: dict[int | None, Figures]

    @property
    def title(self) -> str:
        return f"{self.record.tier.short_title}: {self.group}" if self.group else self.record.tier.title

    def cohorts(self, iteration: int | None) -> list[Cohort]:
        found = [cohort for cohort in self.record.cohorts if cohort.header.iteration == iteration]
        return [cohort for cohort in found if self.group in cohort.groups]


@dataclass(frozen=True)
class Grid:
    rows: tuple[GridRow, ...]
    iterations: tuple[int | None, ...]
    agreement: dict[str, dict[int, Figures]]  # By expert and iteration, where people checked a verdict.
    overall: Figures


def grid_of(ledger: Ledger) -> Grid:
    rows = [
        GridRow(record, group, record.results_of(group))
        for record in ledger.tiers
        for group in sorted({"", *(name for cohort in record.cohorts for name in cohort.groups)})
    ]
    numbers = {number for row in rows for number in row.cells}
    checked: dict[str, dict[int, list[Figures]]] = {}
    for record in ledger.tiers:
        for cohort in record.cohorts:
            if cohort.figures.checked and (number := cohort.header.iteration) is not None:
                expert = cohort.header.expert or record.tier.expert
                checked.setdefault(expert, {}).setdefault(number, []).append(cohort.figures)
    return Grid(
        tuple(rows),
        tuple(sorted(numbers, key=lambda number: (number is None, number))),
        {expert: {number: pooled(found[number]) for number in sorted(found)} for expert, found in checked.items()},
        pooled([cohort.figures for cohort in ledger.cohorts]),
    )


def iteration_title(number: int | None) -> str:
    return "Iteration not stated" if number is None else f"Iteration {number}"


def grid_as_markdown(grid: Grid) -> str:
    def cell(row: GridRow, number: int | None) -> str:
        return ", ".join(row.cells[number].brief) if number in row.cells else ""

    lines = [["Tier", *map(iteration_title, grid.iterations)], ["---"] * (len(grid.iterations) + 1)]
    for row in grid.rows:
        title = " ".join(row.title.replace("|", "\\|").split())
        graduated = " (graduated)" if row.record.graduated and not row.group else ""
        lines.append([title + graduated, *(cell(row, number) for number in grid.iterations)])
    return "\n".join([*(f"| {' | '.join(line)} |" for line in lines), "", GOAL, grid.overall.agreement])
