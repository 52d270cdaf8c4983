"""What a tool declares: which files are its own, whose they are, and how they load."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import NamedTuple

from studio.knowledge.loading import Certainty
from studio.knowledge.paths import folder_of, name_of
from studio.knowledge.tools.launch import Launch, Reach, always, assumed, never
from studio.knowledge.tools.tool_files import ToolFiles, beside
from studio.text.front_matter import read_front_matter

HEADINGS = INSTRUCTIONS, SUBAGENTS, MEMORY, SKILLS = "Instructions", "Subagents", "Memory and notes", "Skills"
NOTHING = re.compile(r"(?!)")
AGENTS_FILES = re.compile(r"(?:^|/)AGENTS\.md$")


class Home(NamedTuple):
    """The agent that a file belongs to."""

    id: str
    name: str
    root: str
    heading: str = MEMORY
    owns_root: bool = True
    tool: str = ""  # The tool whose context is the agent's prompt.


class Tool(ABC):
    name: str
    label: str
    order: int
    checked_against = ""  # The version of the real program. Without one, the rules come from its documentation.
    own: re.Pattern[str]  # Its instructions or memory.
    agent_name: str  # Of the agent that those files make up.
    offered = NOTHING  # Skills and subagents, which are described to the model and read on demand.
    most_hops = 0  # How deep imports go.
    reads_yaml = True  # Otherwise front matter such as `globs: *.ts` is as it should be.

    @property
    def certainty(self) -> Certainty:
        return "checked" if self.checked_against else "docs"

    @abstractmethod
    def load(self, launch: Launch) -> None:
        """Notes each file that it would look at, other than those offered, in the order that it reads them."""

    def home(self, files: ToolFiles, path: str) -> Home | None:
        """For a file that matches `own`."""
        return Home(self.agent_name, self.agent_name, "", INSTRUCTIONS, False, self.name)

    def is_used(self, files: ToolFiles) -> bool:
        has_skills = any(f"/.{self.name}/" in f"/{path}" for path in files.matching(self.offered))
        return has_skills or any(self.home(files, path) for path in files.matching(self.own))

    def imports(self, path: str, text: str) -> list[str]:
        """The paths that a file asks to have loaded with it. They need not exist."""
        return []

    def offer(self, launch: Launch, path: str) -> None:
        """By default a skill, which needs a name and a description and is found only in the starting folder."""
        values = read_front_matter(launch.files.text(path)).values
        if missing := [key for key in ("name", "description") if not values.get(key)]:
            skipped = never(f"{self.label} skips a skill that has no {missing[0]}.", "warning")
            launch.note(path, skipped if self.checked_against else assumed(skipped))
            return
        is_here = project_of(path) == launch.folder
        reach = always("") if is_here else elsewhere(launch, project_of(path))
        reach = reach if is_here or self.checked_against else assumed(reach)
        launch.offer(path, reach, f"- {values['name']}: {values['description']}", "skill")

    def given_text(self, text: str) -> str:
        return text

    def note_with_imports(self, launch: Launch, path: str, reach: Reach, hops: int = 0) -> None:
        text = launch.files.text(path)
        if not launch.note(path, reach, self.given_text(text)) or reach.when == "never":
            return
        for target in self.imports(path, text):
            why = f"{path} imports it." if reach.when == "always" else f"It loads with {path}, which imports it."
            if hops >= self.most_hops:
                why = f"{path} imports it, but {self.label} follows imports only {self.most_hops} deep."
                launch.note(target, never(why, "warning"))
            else:
                self.note_with_imports(
                    launch, target, self.import_reach(launch, target, reach._replace(why=why)), hops + 1
                )

    def import_reach(self, launch: Launch, target: str, reach: Reach) -> Reach:
        return reach

    def note_misspelt(self, launch: Launch, path: str, name: str) -> None:
        why = f"{self.label} looks for {name}, so it misses {name_of(path)} where letter case counts, as on Linux."
        launch.note(path, never(why, "warning"))


def project_of(path: str) -> str:
    """The folder that a file speaks for: the one that holds its tool's folder, or else its own."""
    found = re.search(
        r"(?:^|/)\.(?:agents|claude|cline|clinerules|codex|cursor|devin|gemini|github|kiro|windsurf)/", path
    )
    return path[: found.start()] if found else folder_of(path)


def from_the_top(paths: list[str]) -> list[str]:
    return sorted(paths, key=lambda path: project_of(path).split("/"))


def elsewhere(launch: Launch, folder: str) -> Reach:
    """For a file that loads only when the tool is started in `folder`."""
    if launch.reach(folder).when != "matching":
        return never(f"It loads only when the tool is started in {f'{folder}/' if folder else 'the top folder'}.")
    return Reach("matching", f"It loads when the tool is started in {folder}/.")


def note_shared_files(launch: Launch, names: re.Pattern[str] = AGENTS_FILES, *, assumed_below: bool = False) -> None:
    """Instructions that several tools read, each for the folder that it is in."""
    for path in from_the_top(launch.files.matching(names)):
        reach = launch.reach(project_of(path))._replace(is_assumed=assumed_below and "/" in path)
        launch.note(path, reach, launch.files.text(path))


def relative_imports(path: str, written: Iterator[str]) -> list[str]:
    return [beside(path, each) for each in dict.fromkeys(written) if not each.startswith(("~", "/"))]
