"""Giving verdicts. Changes that can only land together always get the same one."""

from collections.abc import Sequence
from functools import partial

from studio.jobs import Control
from studio.knowledge.change import Change
from studio.knowledge.file_diff import with_dependents, with_needs
from studio.review.preview import ChangeView
from studio.ui.banner import Banner
from studio.ui.inbox.state import Chosen, InboxState
from studio.wording import counted
from studio.workspace.records import Proposal


def approve(state: InboxState, proposal: Proposal, changes: Sequence[Change]) -> None:
    approve_many(state, [(proposal, changes)])


def reject(state: InboxState, proposal: Proposal, changes: Sequence[Change]) -> None:
    reject_many(state, [(proposal, changes)], "")


def clear(state: InboxState, proposal: Proposal, changes: Sequence[Change]) -> None:
    clear_many(state, [(proposal, changes)])


def approve_many(state: InboxState, chosen: Chosen) -> None:
    needed = [(proposal, with_needs(changes, proposal.changes)) for proposal, changes in chosen]
    state.amend_many(needed, state="approved", reason="")


def reject_many(state: InboxState, chosen: Chosen, reason: str) -> None:
    reasons = {"reason": reason} if reason else {}
    state.amend_many(_with_dependents(chosen), state="rejected", overridden=False, **reasons)


def clear_many(state: InboxState, chosen: Chosen) -> None:
    """A reviewer's rewording stays."""
    state.amend_many(_with_dependents(chosen), state=None, overridden=False, reason="")


def _with_dependents(chosen: Chosen) -> Chosen:
    return [(proposal, with_dependents(changes, proposal.changes)) for proposal, changes in chosen]


def undecided(state: InboxState, proposal: Proposal) -> list[Change]:
    return [change for change in proposal.changes if not state.verdict(proposal, change).state]


def _is_stopped(view: ChangeView) -> bool:
    return bool(view.conflict) or any(notice.blocks for notice in view.notices)


def approve_unwarned(
    state: InboxState, proposals: Sequence[Proposal], banner: Banner, *, warned_too: bool = False
) -> None:
    """Checks each proposal afresh, and approves what is undecided and has no warning, conflict or open draft.

    An undo is one act, however many changes it has, so the person may go on to accept its warnings together.
    """
    all_undo = all(proposal.origin == "undo" and proposal.rights == "person" for proposal in proposals)
    snapshot, pending = state.session.snapshot, state.pending

    def find_warned(control: Control) -> list[set[str]]:
        warned = []
        for done, proposal in enumerate(proposals):
            control.check()
            control.progress(proposal.title, done, len(proposals))
            views = state.inbox.review(proposal, snapshot, pending).changes
            warned.append(
                {view.proposed.id for view in views if (_is_stopped(view) if warned_too else view.needs_a_look)}
            )
        return warned

    def approve_the_rest(warned: list[set[str]]) -> None:
        approved = left = 0
        chosen = []
        for proposal, flagged in zip(proposals, warned, strict=True):
            held = [
                change
                for change in proposal.changes
                if (verdict := state.verdict(proposal, change)).state != "approved"
                and (verdict.state or verdict.draft is not None or change.id in flagged)
            ]
            held_ids = {change.id for change in with_dependents(held, proposal.changes)}
            waiting = undecided(state, proposal)
            if safe := [change for change in waiting if change.id not in held_ids]:
                chosen.append((proposal, safe))
            approved, left = approved + len(safe), left + len(waiting) - len(safe)
        approve_many(state, chosen)
        if left:
            rest = f"{counted(left, 'change')} {'needs' if left == 1 else 'need'} a look from you."
            go_on = partial(approve_unwarned, state, proposals, banner, warned_too=True)
            links = [("Approve them too", go_on)] if all_undo and not warned_too else []
            banner.info(f"Approved {counted(approved, 'change')}. {rest}" if approved else rest, *links)

    title = "Checking proposals" if len(proposals) > 1 else ""
    state.session.read("approve all", find_warned, approve_the_rest, title=title)
