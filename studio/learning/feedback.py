"""Learning from what a person said: typed feedback, or their corrections in a conversation."""

from collections.abc import Sequence

from studio.assets import resource_text
from studio.errors import StudioError
from studio.jobs import Control
from studio.knowledge.change import Change
from studio.knowledge.entry_form import short_title
from studio.knowledge.layouts.base import Agent, LessonPlace
from studio.learning.budget import Material
from studio.learning.corrections import Conversation, Correction
from studio.learning.drafting import Brief, DraftedProposal, draft
from studio.learning.experience_context import ExperienceContext
from studio.learning.lesson_changes import Wording, add_lesson
from studio.learning.new_notes import with_index_lines
from studio.learning.places import ranked_places
from studio.learning.quoting import clip, evidence
from studio.learning.triggers import CORRECTIONS_PER_JOB, Corrections, Feedback
from studio.llm import Model
from studio.workspace import Snapshot, Workspace
from studio.workspace.records import Proposal

OWN_WORDS = "A person's own words, not written by a model."
_HEADINGS = {
    "explicit_feedback": "Feedback",
    "self_correction": "It chose the wrong tool or overlooked a fact",
    "new_pattern": "It should check one source against another",
}


def learn_from_feedback(
    workspace: Workspace, snapshot: Snapshot, given: Feedback, model: Model | None, control: Control
) -> Proposal:
    agent, subject = snapshot.agent(given.agent), f"{given.query} {given.feedback}"
    if model:
        told = [
            ("Question", given.query),
            ("The agent's answer", given.response),
            (_HEADINGS[given.trigger], given.feedback),
        ]
        materials = [Material(label, text, essential=True) for label, text in told]
        drafted = draft(workspace, snapshot, lesson_brief(workspace, agent, materials, control), model, control)
    else:
        change = _own_words(snapshot, agent, given.feedback, subject, given.place)
        drafted = DraftedProposal(changes=with_index_lines(snapshot, [change]))
    return drafted.proposal(
        drafted.summary or short_title(clip(given.feedback.strip(), 4_000)),
        "feedback",
        trigger=given.trigger,
        query=clip(given.query, 4_000),
        evidence=evidence(("Asked", given.query), ("Answered", given.response), ("Feedback", given.feedback)),
    )


def corrections_to_learn(agent: Agent, conversation: Conversation, chosen: Sequence[Correction]) -> list[Corrections]:
    """A few to a job, so that each gets the model's attention and none falls to the budget."""
    batches = [tuple(chosen[at : at + CORRECTIONS_PER_JOB]) for at in range(0, len(chosen), CORRECTIONS_PER_JOB)]
    return [
        Corrections(
            kind="transcript", agent=agent.address, name=conversation.name, corrections=batch, notes=conversation.notes
        )
        for batch in batches
    ]


def learn_from_corrections(
    workspace: Workspace, snapshot: Snapshot, given: Corrections, model: Model | None, control: Control
) -> Proposal:
    agent = snapshot.agent(given.agent)
    numbered = {f"Correction {number}": each for number, each in enumerate(given.corrections, 1)}
    if model:
        materials = [Material(label, _exchange(each), essential=True) for label, each in numbered.items()]
        quotes = {
            label: f"From {given.name}, {each.place}: “{clip(each.said, 300)}”" for label, each in numbered.items()
        }
        drafted = draft(workspace, snapshot, lesson_brief(workspace, agent, materials, control, quotes), model, control)
    else:
        changes = [
            _own_words(snapshot, agent, each.said, f"{each.asked} {each.said}", source=f"{given.name}, {each.place}")
            for each in given.corrections
        ]
        drafted = DraftedProposal(changes=with_index_lines(snapshot, changes))
    said = [(each.place.capitalize(), each.said) for each in given.corrections]
    return drafted.proposal(
        drafted.summary or f"Corrections in {given.name}",
        "transcript",
        trigger="explicit_feedback",
        evidence=evidence(("Conversation", ". ".join([given.name, *given.notes])), *said),
    )


def _exchange(correction: Correction) -> str:
    turns = (("Person", correction.asked), ("Agent", correction.answer), ("Person's correction", correction.said))
    return "\n".join(f"{speaker}: {text}" for speaker, text in turns if text)


def lesson_brief(
    workspace: Workspace,
    agent: Agent,
    told: list[Material],
    control: Control,
    quotes: dict[str, str] | None = None,
    without: Sequence[str] = (),
    guidance: str = "",
) -> Brief:
    """`without` holds the keys of benchmark results that `told` has already. `guidance` names more instructions."""
    subject, quotes = " ".join(material.text for material in told), quotes or {}
    around, held_back = ExperienceContext(workspace, agent, control).materials(subject, without)
    instructions = "\n".join(resource_text(f"instructions/{name}.md") for name in ("learn", guidance) if name)
    most = 4 + min(len(quotes), CORRECTIONS_PER_JOB)
    return Brief(agent, instructions, [*told, *around], subject, held_back, quotes, most_updates=most)


def _own_words(
    snapshot: Snapshot, agent: Agent, words: str, subject: str, place: LessonPlace | None = None, source: str = ""
) -> Change:
    place = place or next(iter(ranked_places(snapshot, agent, subject)), None)
    if place is None:
        raise StudioError(f"{agent.name} has no readable file that a lesson could go in. Mend its files first.")
    return add_lesson(snapshot, place, Wording(words, reasoning=f"{OWN_WORDS} From {source}." if source else OWN_WORDS))
