"""Code names that left the whole repository after an entry named them."""

import re
from collections.abc import Iterator
from functools import reduce
from itertools import chain
from typing import NamedTuple

from studio.checks.finding import Evidence, Finding
from studio.checks.rule import Rule
from studio.checks.scope import CheckedDocument, Scope
from studio.checks.tense import claims_today
from studio.knowledge.entry import Entry
from studio.knowledge.lesson import code_spans
from studio.knowledge.mentions import Mention
from studio.repository.log import Touch
from studio.wording import listed

_MOST_SHOWN = 5


class _Vanished(NamedTuple):
    mention: Mention
    departure: Touch
    successor: str


class VanishedName(Rule):
    name = "vanished-name"
    label = "Vanished names"
    why = "The lesson names code that has since left the repository, so it may describe how things used to be."
    order = 11

    def in_document(self, scope: Scope, subject: CheckedDocument) -> Iterator[Finding]:
        for entry, mentions in subject.mentions if scope.past else ():
            if gone := _vanished(scope, entry, mentions):
                yield self._finding(scope, subject, entry, gone)

    def _finding(self, scope: Scope, subject: CheckedDocument, entry: Entry, gone: dict[str, _Vanished]) -> Finding:
        names = list(gone)
        where = listed(sorted({each.departure.path for each in gone.values()}), 2)
        message = f"{listed(names)} {'is' if len(names) == 1 else 'are'} no longer in {where}."
        renamed = [(name, each.successor) for name, each in gone.items() if each.successor]
        message += "".join(f" {name} may now be {now}." for name, now in renamed[:2])
        commits: dict[str, list[str]] = {}
        for name, each in gone.items():
            commits.setdefault(each.departure.commit.line, []).append(name)
        evidence = [Evidence(f"What removed {listed(taken)}", line) for line, taken in commits.items()]
        return self.finding(
            "warning",
            subject.agent,
            entry,
            message,
            basis=repr(names),
            weight=0.9,
            line=subject.line_of(entry, gone[names[0]].mention.start),
            evidence=evidence[:_MOST_SHOWN],
            fixes=scope.rewording("Use the new name", subject, entry, lambda text: reduce(_renamed, renamed, text)),
        )


def _vanished(scope: Scope, entry: Entry, mentions: list[Mention]) -> dict[str, _Vanished]:
    gone: dict[str, _Vanished] = {}
    files = {mention.start for mention in mentions if mention.kind == "file"}  # Those are another rule's.
    for mention in mentions:
        name = mention.target
        if mention.kind != "name" or name in gone or mention.start in files or name in scope.code_names():
            continue
        is_placeholder = entry.text[mention.start - 1 : mention.end + 1] in (f"{{{name}}}", f"<{name}>")
        if not is_placeholder and claims_today(entry, mention.start):
            cited = [each.target for each in mentions if each.kind != "name"]
            gone |= {name: found} if (found := _fate(scope, entry, mention, cited)) else {}
    return gone


def _fate(scope: Scope, entry: Entry, mention: Mention, cited: list[str]) -> _Vanished | None:
    """A name that the code only used, such as a library's or a brand, is no less true for being gone."""
    assert scope.past
    name, code = mention.target, scope.code_names()
    named = scope.past.written(entry.path, name)
    departures = code.departures(name, named) if named else []
    if not departures or not scope.past.named_before(entry.path, name, departures[0]):
        return None
    is_quoted = any(name in span for span in code_spans(entry.text))
    homes = (
        touch
        for touch in departures
        if code.defined(name, touch, or_as_field=is_quoted) or (is_quoted and touch.path.endswith(tuple(cited)))
    )
    settings = (touch for touch in departures if name.isupper() and "test" not in touch.path.lower())
    home = next(chain(homes, settings), None)
    return _Vanished(mention, home, code.successor(name, home)) if home else None


def _renamed(text: str, names: tuple[str, str]) -> str:
    return re.sub(rf"\b{names[0]}\b", names[1], text)


RULE = VanishedName()
