"""The sections of an exported report, in words for someone who has never seen the studio."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from studio.actions.connecting import ToolState
from studio.actions.reporting.attention import Doubts
from studio.actions.reporting.course import DatedChange, Steps, step_corners, tallest_of
from studio.actions.reporting.growth import TOKENS, VERB_TONES, AgentFigures, fastest_growing
from studio.actions.reporting.page_formats import (
    Block,
    ListedChange,
    Listing,
    PageHeading,
    Sentence,
    Table,
    Tiles,
    Value,
)
from studio.actions.reporting.reviewers import GivenVerdict, ReviewerFigures
from studio.actions.reporting.scores import Scores, movement
from studio.history.agent_colors import agent_colors
from studio.knowledge.entry_labels import entry_label
from studio.learning.benchmark_results import PASS_MARK
from studio.review.commit_message import describe
from studio.wording import counted, day_and_year
from studio.workspace import Snapshot

_MOST_LISTED = 300
_STATES = {"connected": "Connected", "outdated": "Needs repair", "unreadable": "Its settings cannot be read"}


def needs(figures: Mapping[str, int]) -> Block:
    return Tiles({name: f"{number:,}" for name, number in figures.items()})


def agents(
    figures: Sequence[AgentFigures], steps: Mapping[str, Steps], doubts: Doubts | None, work: Snapshot
) -> Iterator[Block]:
    tallest, leader, rows = tallest_of(list(steps.values())), fastest_growing(figures), []
    colors = agent_colors(work.agents, *(each.agent.name for each in figures))
    for each in figures:
        name, counts = each.agent.name, each.counts
        is_over = (each.tokens or 0) > work.config.prompt_tokens
        line = step_corners(steps[each.agent.id], tallest)
        rows.append(
            [
                Value(name, "strong", each.kind, mark="Grew fastest" * (each is leader)),
                Value("unknown" if each.tokens is None else f"{each.tokens:,}", mark="Over budget" * is_over),
                Value(f"{each.entries:,}", line=line, line_color=colors[name]),
                Value(f"+{counts['added']:,}", "success" if counts["added"] else "muted"),
                Value(f"−{counts['removed']:,}", "danger" if counts["removed"] else "muted"),
                Value(f"{counts['edited']:,}", "" if counts["edited"] else "muted"),
                Value(each.reviewed),
                *([Value(f"{doubts.warnings[name]:,}")] if doubts else []),
            ]
        )
    headings = ["Agent", "Always loaded, tokens", "Lessons", "Added", "Removed", "Reworded", "Reviewed"]
    yield PageHeading("The agents")
    yield Table(headings + ["Warnings"] * bool(doubts), rows) if rows else Sentence("No knowledge was found.")
    yield Sentence(f"{TOKENS} “Reviewed” is the share of lessons whose wording has been approved.", is_aside=True)


def reviewers(figures: Sequence[ReviewerFigures]) -> Iterator[Block]:
    yield PageHeading("Who decided")
    rows = []
    for each in figures:
        by_script = f"{len(each.unattended):,} by a script" if each.unattended else ""
        rows.append(
            [
                Value(each.name, "strong"),
                Value(f"{len(each.approved):,}", note=by_script),
                Value(f"{len(each.rejected):,}"),
            ]
        )
    yield Table(["Reviewer", "Approved", "Rejected"], rows) if rows else Sentence("Nobody reviewed a change.")
    for each in (each for each in figures if each.rejected):
        title = f"{each.name} rejected {counted(len(each.rejected), 'change')}"
        yield _listing(title, [_rejection(judged) for judged in each.rejected])


def _rejection(judged: GivenVerdict) -> ListedChange:
    """Without its text, which the team chose not to have."""
    about = (day_and_year(judged.decision.decided.astimezone()), judged.decided.reason)
    return ListedChange("Rejected", "danger", describe(judged.decided.change), " · ".join(filter(None, about)))


def scores(found: Scores) -> Iterator[Block]:
    def score(value: float, note: str = "") -> Value:
        return Value(f"{value:.0%}", "success" if value >= PASS_MARK else "danger", note)

    engines = [engine or "Score" for engine in found.engines]
    yield PageHeading(f"Benchmarks of {found.agent}")
    yield Sentence(f"{found.summary} An arrow gives the change in points since the run before.")
    rows = []
    for query, runs in found.by_query.items():
        latest = (score(runs[e][-1].score, movement(runs[e])) if e in runs else Value("") for e in found.engines)
        rows.append([Value(query), *latest])
    yield Table(["Query, weakest first", *engines], rows)
    means = [found.over_time(engine) for engine in found.engines]
    days = sorted({day for each in means for day in each})
    rows = [[Value(day_and_year(d)), *(score(each[d]) if d in each else Value("") for each in means)] for d in days]
    yield Table(["Mean score of each run", *engines], rows)
    yield from (Sentence(problem, is_aside=True) for problem in found.problems)


def changes(figures: Sequence[AgentFigures], dated: Sequence[DatedChange]) -> Iterator[Block]:
    by_agent: dict[str, list[ListedChange]] = defaultdict(list)
    for change, event, is_uncommitted in dated:
        when = day_and_year(event.commit.date) if event else "not saved in the history yet" * is_uncommitted
        about = " · ".join(filter(None, (change.review, when)))
        why = (event.reason.reasoning or event.commit.subject) if event else ""
        item = ListedChange(
            change.verb, VERB_TONES[change.verb], entry_label(change.entry), about, change.entry.text, why
        )
        by_agent[change.agent.id].append(item)
    if by_agent:
        yield PageHeading("What was learned and dropped")
    for each in (each for each in figures if each.changes):
        yield _listing(f"{each.agent.name}: {counted(len(each.changes), 'change')}", by_agent[each.agent.id])


def _listing(title: str, items: Sequence[ListedChange]) -> Listing:
    rest = f"These are the latest {_MOST_LISTED}. The studio shows them all." if items[_MOST_LISTED:] else ""
    return Listing(title, items[:_MOST_LISTED], rest)


def tools(states: Sequence[ToolState]) -> Iterator[Block]:
    rows = [
        [
            Value(each.tool.label, "strong"),
            Value(_STATES.get(each.state, "Not connected")),
            Value(day_and_year(each.last_asked.astimezone()) if each.last_asked else "Never"),
        ]
        for each in states
        if each.state != "not found"
    ]
    if rows:
        yield PageHeading("Coding tools on the computer that made this report")
        yield Table(["Tool", "State", "Last asked for lessons"], rows)
