"""How the window says when something is loaded, and how sure that is: the same icon and words on every screen."""

from collections.abc import Iterable, Sequence
from itertools import groupby

from studio.knowledge.loading import CERTAINTY_LABELS, WHEN_LABELS, Certainty, Loading, When
from studio.knowledge.tools import TOOLS
from studio.wording import listed

ICONS: dict[When, str] = {"always": "eye", "matching": "list-filter", "on-demand": "book-open", "never": "eye-off"}


def headline(loading: Loading) -> str:
    is_a_guess = loading.when == "never" and loading.certainty == "assumed"
    return "Probably not loaded" if is_a_guess else WHEN_LABELS[loading.when]


def tone_of(loading: Loading) -> str:
    return "warning" if loading.cut or loading.alarm == "warning" else "neutral"


def least_sure(loadings: Iterable[Loading]) -> Certainty:
    found = {loading.certainty for loading in loadings}
    return next((certainty for certainty in reversed(CERTAINTY_LABELS) if certainty in found), "assumed")


def explained(loadings: Sequence[Loading]) -> list[tuple[Loading, str]]:
    """A few sentences for each way that a document loads. Tools that treat it alike share theirs."""
    said = []
    for _, group in groupby(sorted(loadings, key=_treatment), _treatment):
        first, *others = group
        tools = [TOOLS[each.tool].label for each in (first, *others) if each.tool]
        by = listed(tools, most=len(tools))
        certainty = least_sure([first, *others])
        words = [f"{headline(first)} by {by}." if by else f"{headline(first)}.", first.why]
        words += [f"It is cut off. {first.cut.why}"] if first.cut else []
        said.append((first, " ".join([*words, f"{CERTAINTY_LABELS[certainty]}."])))
    return said


def _treatment(loading: Loading) -> tuple[int, str, str]:
    return loading.rank, loading.why, loading.cut.why if loading.cut else ""
