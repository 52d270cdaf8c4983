"""Which of the workspace's files a tier may hand to a newcomer. A tier is data, so its paths are not trusted."""

from studio.errors import StudioError
from studio.knowledge.document import EXECUTABLE, MAX_DOCUMENT_BYTES
from studio.knowledge.layouts import layout_of
from studio.knowledge.layouts.base import Agent
from studio.knowledge.paths import name_of
from studio.lab.records import Tier
from studio.lab.sandbox import SandboxFile
from studio.repository.disk import check_path
from studio.workspace import Snapshot

_MOST_BYTES = 128 * 2**20
_WHOLE_WORKSPACE = "."
_NOT_FOR_NEWCOMERS = (".studio", ".claude")


def checked_tier(snapshot: Snapshot, tier: Tier) -> Tier:
    """The tier with tidy folder names, or why it cannot run."""
    needed = {"a title": tier.title, "an assignment": tier.assignment, "docs": tier.docs}
    needed["pass criteria or a check command"] = "".join(tier.criteria) + tier.check
    if missing := [name for name, value in needed.items() if not value.strip()]:
        raise StudioError(f"{tier.title or 'The tier'} needs {' and '.join(missing)}.")
    folders = {"starter": tier.starter, "programs": tier.programs, "docs": "" if tier.docs_are_online else tier.docs}
    tidy = {field: _tidy(folder) for field, folder in folders.items() if folder}
    for folder in tidy.values():
        if not paths_in(snapshot, folder):
            raise StudioError(
                f"“{folder}” has no files for a newcomer. It must be a folder of the workspace; "
                "links, ignored files and agents' knowledge are left out."
            )
    return tier.model_copy(update=tidy)


def expert_of(snapshot: Snapshot, root: str) -> Agent:
    """With no `root`, the workspace's only expert."""
    experts = [agent for agent in snapshot.experts if root in ("", agent.root)]
    if len(experts) > 1:
        raise StudioError("This workspace has several experts. Choose one in the tier, and work from its cohorts.")
    if not experts:
        place = f"in {root}" if root else "yet"
        raise StudioError(
            f"This workspace has no expert {place}. One needs a folder such as expert-knowledge/iteration-0."
        )
    return experts[0]


def paths_in(snapshot: Snapshot, folder: str) -> list[str]:
    """Only what git lists, so never an ignored file such as .env, and nothing through a link."""
    paths = snapshot.paths if folder == _WHOLE_WORKSPACE else snapshot.under(folder)
    return [path for path in paths if not snapshot.is_link(path) and not _is_knowledge(snapshot, path)]


def sandbox_files(snapshot: Snapshot, tier: Tier) -> tuple[SandboxFile, ...]:
    folders = {"docs": "" if tier.docs_are_online else tier.docs, "work": tier.starter, "bin": tier.programs}
    files, size = [], 0
    for place, folder in folders.items():
        for path in paths_in(snapshot, folder) if folder else ():
            if not (file := snapshot.file(path)):
                continue
            size += len(file.data)
            if len(file.data) > MAX_DOCUMENT_BYTES or size > _MOST_BYTES:
                raise StudioError(f"{path} takes the tier past the limit of 8 MB a file and 128 MB in all.")
            executable = place == "bin" or file.mode == EXECUTABLE
            files.append(SandboxFile(f"{place}/{path.removeprefix(f'{folder}/')}", file.data, executable))
    return tuple(files)


def _tidy(folder: str) -> str:
    tidy = folder.strip().replace("\\", "/").removeprefix("./").removesuffix("/")
    return _WHOLE_WORKSPACE if folder.strip() in (".", "./") else check_path(tidy or folder)


def _is_knowledge(snapshot: Snapshot, path: str) -> bool:
    owner = snapshot.owner(path)
    return (
        bool(snapshot.info(path) or (owner and layout_of(owner).has_iterations))
        or any(part in _NOT_FOR_NEWCOMERS for part in path.lower().split("/"))
        or name_of(path).lower() in ("claude.md", "agents.md")
    )
