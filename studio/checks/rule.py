"""What a rule is. Each module in `rules/` has one, named RULE, and needs no registering."""

import importlib
import pkgutil
from collections.abc import Iterable
from functools import cache

from studio.checks import rules
from studio.checks.finding import Evidence, Finding, Fix, Related, Severity
from studio.checks.scope import CheckedDocument, Scope
from studio.knowledge.entry import Entry
from studio.knowledge.layouts.base import Agent, DocumentInfo


class Rule:
    name: str
    label: str
    why: str  # One sentence on why such findings matter.
    order: int
    compares_lessons = False  # Whether it needs `scope.twins`, which are costly.

    def in_document(self, scope: Scope, subject: CheckedDocument) -> Iterable[Finding]:
        """Also run before and after each pending change."""
        return ()

    def in_agent(self, scope: Scope, agent: Agent) -> Iterable[Finding]:
        """Also run before and after each pending proposal."""
        return ()

    def in_workspace(self, scope: Scope) -> Iterable[Finding]:
        """Run last, when every document has been seen."""
        return ()

    def finding(
        self,
        severity: Severity,
        agent: Agent | None,
        place: Entry | DocumentInfo,
        message: str,
        *,
        basis: str = "",
        weight: float = 0.0,
        line: int = 0,
        evidence: Iterable[Evidence] = (),
        fixes: tuple[Fix, ...] = (),
        related: Iterable[Entry | DocumentInfo] = (),
    ) -> Finding:
        """`basis` is what it rests on besides the entry's text: by default, the message."""
        if isinstance(place, DocumentInfo):
            title, locator, line = place.label, None, line or 1
        else:
            title, locator, line = place.title, place.locator, line or place.line
        where = (agent.name if agent else "", place.path, line, title)
        others = tuple(
            Related(each.path, each.line, each.locator) if isinstance(each, Entry) else Related(each.path, 1)
            for each in related
        )
        grounds = (basis or message, weight, tuple(evidence))
        return Finding(self.name, severity, *where, message, locator, *grounds, fixes, others)


@cache
def all_rules() -> tuple[Rule, ...]:
    modules = (
        importlib.import_module(f"{rules.__name__}.{each.name}") for each in pkgutil.iter_modules(rules.__path__)
    )
    return tuple(sorted((module.RULE for module in modules), key=lambda rule: rule.order))
