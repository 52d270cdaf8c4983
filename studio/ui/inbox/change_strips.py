"""The strips under a change: its conflict, its warnings and its notes, each with what can be done about it."""

from functools import partial

from studio.actions.placing import can_change_place
from studio.knowledge.change import Change
from studio.review import ChangeView
from studio.review.three_way_apply import RestsOnUncommitted
from studio.review.twins import Cards, Filed
from studio.text.invisible import reveal
from studio.ui.inbox.change_commands import Reviewer
from studio.ui.inbox.change_list import Remark
from studio.ui.knowledge.log_records import spelled_out
from studio.ui.widgets.cards import Link
from studio.workspace.records import Proposal, Verdict, log_record_of


def remarks_on(view: ChangeView, verdict: Verdict, reviewer: Reviewer, index: int) -> list[Remark]:
    remarks = []
    if view.conflict:
        way_out = "Show them" if isinstance(view.conflict, RestsOnUncommitted) else "Resolve…"
        remarks.append(Remark(view.conflict.message, "danger", [(way_out, partial(reviewer.resolve, view))]))
    for notice in view.concerns:
        links: list[Link] = []
        if notice.match:
            links.append(("Compare", partial(reviewer.compare, view, notice.message, notice.match)))
        if notice.blocks and not verdict.overridden:
            links.append(("Approve anyway…", partial(reviewer.override, index, notice.message)))
            remarks.append(Remark(f"Blocked. {notice.message}", "danger", links))
        else:
            remarks.append(Remark(notice.message + " You approved it anyway." * notice.blocks, "warning", links))
    if advice := [notice.message for notice in view.warnings if notice.is_advice]:
        remarks.append(Remark(" ".join(advice), "neutral"))
    if record := log_record_of(reviewer.proposal, view.change):
        remarks.append(Remark(f"The agent's log record goes with it:\n{reveal(spelled_out(record))}", "neutral"))
    if view.change.action == "create" and not (view.change.after or "").strip():
        remarks.append(Remark("The file starts empty. Any entries in it are changes of their own.", "neutral"))
    is_guess = _is_filed_by_guess(reviewer.proposal) and can_change_place(reviewer.proposal, view.change)
    if is_guess and not verdict.state:
        text = "These are your own words, filed where they seemed to fit best."
        remarks.append(Remark(text, "accent", [("Change place…", partial(reviewer.change_place, index))]))
    return remarks


def repeats_remark(cards: Cards, change: Change, reviewer: Reviewer) -> list[Remark]:
    proposal = reviewer.proposal
    if (times := cards.times(proposal, change)) == 1:
        return []
    repeats = cards.repeats_of(proposal, change)
    links: list[Link] = [("Show each", partial(reviewer.show_repeats, [Filed(proposal, change), *repeats]))]
    return [Remark(f"Proposed {times:,} times. Your decision settles them all.", "accent", links if repeats else ())]


def _is_filed_by_guess(proposal: Proposal) -> bool:
    return not proposal.model and proposal.origin in ("feedback", "transcript")
