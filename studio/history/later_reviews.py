"""Reviews that came after a lesson's commit, on a branch or by catching up. They go by the lesson's words."""

from dataclasses import replace
from functools import cached_property

from studio.history.events import Difference, Event
from studio.knowledge.change import Change
from studio.workspace import Snapshot
from studio.workspace.records import decisions
from studio.workspace.reviewed import Approval, Approvals, lesson_key


class LaterReviews:
    def __init__(self, head: Snapshot) -> None:
        self._head, self._approvals = head, Approvals(head)

    @cached_property
    def reviewers(self) -> set[str]:
        records = decisions(self._head).values()
        later = (each for each in records if any(part.proposal.kind.committed for part in each.proposals))
        return {each.reviewer for each in later} - {""}

    def credited(self, event: Event) -> Event:
        """With who approved its words, where its own commit does not say."""
        approval = None if event.reason.reviewer else self._approval_of(event.difference)
        if approval is None or (event.difference.kind == "moved" and approval.when < event.commit.date):
            return event
        who = replace(event.reason, reviewer=approval.by, via=approval.via)
        return replace(event, reason=replace(who, reviewed=approval.when, is_starting_point=approval.is_starting_point))

    def awaits_review(self, event: Event) -> bool:
        return not event.reason.reviewer and self.stands_unapproved(event.difference)

    def stands_unapproved(self, done: Difference) -> bool:
        """Nobody has approved it since, and it still stands: its wording is today's, or its lesson is still gone."""
        if done.part != "entry" or done.before == done.after or self._approval_of(done):
            return False
        if done.kind != "removed":
            return lesson_key(done.after) in self._standing
        return lesson_key(done.before) not in self._standing

    def _approval_of(self, done: Difference) -> Approval | None:
        if done.part != "entry":
            return None
        if done.kind == "removed":
            return self._approvals.of_change(Change("remove", done.path, done.before))
        return self._approvals.of_text(done.after)

    @cached_property
    def _standing(self) -> set[str]:
        return {lesson_key(entry.text) for entry in self._head.entries()}
