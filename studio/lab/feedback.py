"""A reviewer's feedback: a change to the expert's next iteration, or standing guidance for the other two."""

from studio.errors import StudioError
from studio.knowledge.paths import name_of
from studio.lab.records import AUDIENCES, STRICTNESS, Audience, LabNote
from studio.lab.store import LabStore
from studio.lab.tier_files import expert_of
from studio.learning.lesson_changes import Wording, add_lesson
from studio.learning.places import ranked_places
from studio.learning.quoting import headline
from studio.review import Inbox
from studio.workspace import Workspace
from studio.workspace.records import Note, Proposal


def send_feedback(workspace: Workspace, audience: Audience, text: str, cohort_name: str = "") -> LabNote:
    if not text.strip():
        raise StudioError("Write the feedback first.")
    store, snapshot = LabStore(workspace), workspace.snapshot()
    cohort = store.ledger(snapshot).cohort(cohort_name) if cohort_name else None
    about = {"tier": cohort.header.tier, "cohort": cohort.id} if cohort else {}
    subject = f"Add feedback to the {AUDIENCES[audience].lower()}"
    if audience != "expert":
        return store.add_note(subject, kind="feedback", value=audience, text=text, **about)

    # The reviewer's own words go in, with no model to blur them. They can be reworded or moved in the inbox.
    expert = expert_of(snapshot, cohort.header.expert if cohort else "")
    places = ranked_places(snapshot, expert, text)
    place = next((place for place in places if name_of(place.path).lower() == "memory.md"), None)
    if place is None:
        raise StudioError(f"The memory.md of {expert.name} cannot be read. Mend it first.")
    credit = f"Feedback from {workspace.repository.identity()[0]}" + (f" on {cohort.full_title}" if cohort else "")
    inbox = Inbox(workspace)
    proposal = Proposal(
        title=headline(text),
        origin="lab",
        rights="person",
        trigger="explicit_feedback",
        evidence=(Note(label="Feedback", text=text.strip()),),
        sources=(cohort.id,) if cohort else (),
        changes=(add_lesson(snapshot, place, Wording(text, reasoning=f"{credit}.")),),
    )
    proposal = inbox.file(proposal, snapshot)
    try:
        return store.add_note(subject, kind="feedback", value=audience, text=text, proposal=proposal.id, **about)
    except StudioError:
        inbox.update(proposal.id, lambda _: None)  # Sending it again must not file it twice.
        raise


def answer_strictness(workspace: Workspace, cohort_name: str, answer: str, text: str = "") -> None:
    """An answer that asks for a change also goes to the expert as feedback, if the workspace has one."""
    store = LabStore(workspace)
    cohort = store.ledger().cohort(cohort_name)
    if answer != "same":
        if not text.strip():
            raise StudioError(f"Say in what the expert should be {answer}.")
        if workspace.snapshot().experts:
            send_feedback(workspace, "expert", f"Be {answer} in completion reviews. {text.strip()}", cohort.id)
    subject = f"Judge the expert's reviews of {cohort.full_title}: {STRICTNESS[answer].lower()}"
    store.add_note(subject, kind="strictness", value=answer, text=text, tier=cohort.header.tier, cohort=cohort.id)
