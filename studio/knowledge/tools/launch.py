"""One start of a tool in a folder, on which its module notes what becomes of each file."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from studio.knowledge.loading import Alarm, Certainty, ContextFile, Cut, Loading, When
from studio.knowledge.tools.markup import matches
from studio.knowledge.tools.tool_files import ToolFiles
from studio.text.encoding import with_lf
from studio.text.front_matter import TOO_LONG


class Reach(NamedTuple):
    """When a file loads, and whether that time has come."""

    when: When
    why: str
    is_now: bool = False
    alarm: Alarm = ""
    is_assumed: bool = False  # The tool's documentation does not say.


def assumed(reach: Reach) -> Reach:
    return reach._replace(is_assumed=True)


def always(why: str) -> Reach:
    return Reach("always", why, True)


def on_demand(why: str) -> Reach:
    return Reach("on-demand", why)


def never(why: str, alarm: Alarm = "") -> Reach:
    return Reach("never", why, alarm=alarm)


def is_within(path: str, folder: str) -> bool:
    return not folder or path == folder or path.startswith(folder + "/")


@dataclass
class Launch:
    files: ToolFiles
    tool: str
    certainty: Certainty
    folder: str = ""
    touching: tuple[str, ...] = ()
    noted: dict[str, ContextFile] = field(default_factory=dict)

    def note(self, path: str, reach: Reach, text: str = "", cut: Cut | None = None, hidden_by: str = "") -> bool:
        """Of several ways to one file, the one that gives most counts. Says whether this one does."""
        real = self.files.real(path)
        # Front matter decides only for the rules and skills in a tool's own folder, whose name starts with a dot.
        if path in self.files.too_much_front_matter and "/." in f"/{path}":
            reach = assumed(on_demand(f"{TOO_LONG} The studio therefore cannot tell when this loads."))
        why = reach.why if real == path else f"{reach.why} It is found as {path}, through a link."
        if real in self.files.too_large:
            why += " It is over the limit of 8 MB, so only its start was read."
        certainty = "assumed" if reach.is_assumed else self.certainty
        loading = Loading(reach.when, why, certainty, self.tool, cut, reach.alarm, hidden_by)
        new = ContextFile(real, loading, with_lf(text).strip("\n") if reach.is_now else "")
        old = self.noted.get(real)
        if not real or (old and (not old.text, old.loading.rank) <= (not new.text, loading.rank)):
            return False
        self.noted.pop(real, None)
        self.noted[real] = new
        return True

    def offer(self, path: str, reach: Reach, line: str, kind: str) -> None:
        """A skill or a subagent: where it is in reach, the model is told `line` and may ask for the rest."""
        if reach.when != "never":
            told = "at the start" if reach.when == "always" else f"later. {reach.why.rstrip('.')}"
            why = f"The body is read when the {kind} is used. Its description is given {told}."
            reach = reach._replace(when="on-demand", why=why)
        self.note(path, reach, line)

    def reach(self, folder: str) -> Reach:
        """For a tool that reads the folders above at the start, and those below as it touches their files."""
        if is_within(self.folder, folder):
            return always("It is in the starting folder." if folder == self.folder else "It is in a folder above.")
        if not is_within(folder, self.folder):
            return never("It is neither above nor below the starting folder.")
        touched = any(is_within(path, folder) for path in self.touching)
        return Reach("matching", f"It loads with the first file that is read in {folder}/.", touched)

    def scoped(self, folder: str, patterns: Sequence[str]) -> Reach:
        """For a rule whose patterns are relative to `folder`."""
        reach = self.reach(folder)
        if reach.when == "never":
            return reach
        start = len(folder) + bool(folder)
        paths = [path[start:] for path in self.touching if is_within(path, folder)]
        why = f"It loads for files that match {', '.join(patterns)}" + (f" in {folder}/." if folder else ".")
        return Reach("matching", why, any(matches(tuple(patterns), path) for path in paths))
