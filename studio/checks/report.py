"""A whole workspace's findings, packed for a window.

Tens of thousands of findings would take a second to unpickle and much memory to keep. So only the leading ones of
each rule are objects, and the rest stay packed by document until someone looks there.
"""

import pickle
import zlib
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from studio.checks.finding import Finding, Severity
from studio.jobs import Control
from studio.knowledge.entry import Locator
from studio.workspace import Workspace

MOST_LISTED = 150
_LEADING = 8
_LEADING_PER_RULE = 2


@dataclass(frozen=True)
class RuleInfo:
    name: str
    label: str
    why: str


@dataclass(frozen=True)
class SelectedFindings:
    """The findings of everyone or of one agent. `findings` has at most MOST_LISTED of each rule."""

    findings: tuple[Finding, ...]
    counts: Mapping[tuple[str, Severity], int]
    silenced: tuple[Finding, ...]

    def count(self, rule: str = "", *severities: Severity) -> int:
        return sum(
            number
            for (name, severity), number in self.counts.items()
            if rule in ("", name) and (not severities or severity in severities)
        )

    def of_rule(self, rule: str) -> list[Finding]:
        return [finding for finding in self.findings if finding.rule == rule]

    def leading(self) -> list[Finding]:
        """The few most worth a person's time, grouped by rule. Each rule has its turn before any has more."""
        seen: Counter[str] = Counter()
        turns = []
        for place, finding in enumerate(self.findings):
            seen[finding.rule] += 1
            is_extra = finding.severity != "error" and seen[finding.rule] > _LEADING_PER_RULE
            # That the code has changed does not make a lesson likelier to be wrong.
            if finding.rule != "drift" and not (is_extra and finding.severity == "hint"):
                turns.append((finding.severity == "hint", is_extra, place))
        chosen = [self.findings[place] for *_, place in sorted(turns)[:_LEADING]]
        rules = list(dict.fromkeys(finding.rule for finding in chosen))
        return sorted(chosen, key=lambda finding: rules.index(finding.rule))


@dataclass(frozen=True)
class Report:
    rules: tuple[RuleInfo, ...]
    everyone: SelectedFindings
    _packed: Mapping[str, bytes]
    _paths: Mapping[str, tuple[str, ...]]  # By agent name.
    _worst: Mapping[str, Severity]  # By path, without hints.
    _answered: frozenset[str] = frozenset()  # Keys silenced since the check ran.

    def worst(self, path: str) -> Severity | None:
        return self._worst.get(path)

    def worst_of_agent(self, name: str) -> Severity | None:
        return min(filter(None, map(self.worst, self._paths.get(name, ()))), default=None)

    def marks(self, path: str) -> dict[Locator, Severity]:
        flagged = reversed(self.of_document(path) if path in self._worst else [])
        return {each.locator: each.severity for each in flagged if each.locator and each.severity != "hint"}

    def of_document(self, path: str) -> list[Finding]:
        found: list[Finding] = pickle.loads(zlib.decompress(self._packed[path])) if path in self._packed else []
        return [finding for finding in found if finding.key not in self._answered] if self._answered else found

    def of_agent(self, name: str) -> SelectedFindings:
        found = [each for path in self._paths.get(name, ()) for each in self.of_document(path) if each.agent == name]
        silenced = [finding for finding in self.everyone.silenced if finding.agent == name]
        return _select(sorted(found, key=lambda finding: finding.rank), silenced)

    def silencing(self, finding: Finding) -> "Report":
        """As the next check will report it, which on a large workspace is many seconds away."""
        key, was = finding.key, self.everyone
        if key in self._answered:
            return self
        counts = Counter(was.counts) - Counter({(finding.rule, finding.severity): 1})
        rest = tuple(each for each in was.findings if each.path != finding.path or each.key != key)
        everyone = SelectedFindings(rest, counts, (finding, *was.silenced))
        report = replace(self, everyone=everyone, _answered=self._answered | {key})
        others = {path: severity for path, severity in self._worst.items() if path != finding.path}
        return replace(report, _worst=others | _worst_by_path(report.of_document(finding.path)))


def report_on(folder: Path, control: Control) -> Report:
    """For a child process. The rules are imported here, so that the window need not hold them."""
    from studio.checks.rule import all_rules
    from studio.checks.run import check

    checked = check(Workspace(folder), control=control)
    findings = checked.findings
    by_path: dict[str, list[Finding]] = defaultdict(list)
    paths: dict[str, set[str]] = defaultdict(set)
    for finding in findings:
        by_path[finding.path].append(finding)
        paths[finding.agent].add(finding.path)
    return Report(
        tuple(RuleInfo(rule.name, rule.label, rule.why) for rule in all_rules()),
        _select(findings, checked.silenced),
        {path: zlib.compress(pickle.dumps(found), 1) for path, found in by_path.items()},
        {agent: tuple(own) for agent, own in paths.items()},
        _worst_by_path(findings),
    )


def _worst_by_path(ranked: Sequence[Finding]) -> dict[str, Severity]:
    return {finding.path: finding.severity for finding in reversed(ranked) if finding.severity != "hint"}


def _select(ranked: Sequence[Finding], silenced: Sequence[Finding]) -> SelectedFindings:
    seen: Counter[str] = Counter()
    listed = []
    for finding in ranked:
        seen[finding.rule] += 1
        if seen[finding.rule] <= MOST_LISTED:
            listed.append(finding)
    return SelectedFindings(tuple(listed), Counter((each.rule, each.severity) for each in ranked), tuple(silenced))
