"""A cohort's doc patches put to use: in the sandbox of a rerun, or on a branch of the docs' own repository."""

from collections.abc import Collection
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from studio.errors import StudioError
from studio.knowledge.change import Change
from studio.knowledge.document import File, Files
from studio.lab.package import DraftState, Package
from studio.lab.records import Tier
from studio.lab.sandbox import SandboxFile
from studio.repository.line_merge import merge_texts
from studio.repository.refs import can_name_a_branch, default_of_origin
from studio.repository.transaction import WritePlan, transaction
from studio.review.commit_message import styled
from studio.text.encoding import ENCODINGS, decode, keep_line_ends, usual_line_end, with_lf
from studio.wording import listed
from studio.workspace import Snapshot, Workspace


@dataclass(frozen=True)
class DocsBranch:
    name: str
    commit: str
    base: str
    pages: tuple[str, ...]

    @property
    def summary(self) -> str:
        return (
            f"The branch {self.name} now holds the patches to {listed(list(self.pages))}, on top of {self.base}. "
            "Push it to open a pull request."
        )


def with_patches(
    files: tuple[SandboxFile, ...], tier: Tier, package: Package, pages: Collection[str] = ()
) -> tuple[tuple[SandboxFile, ...], list[DraftState]]:
    """And the patches that are tried. Approved ones are in the docs already."""
    title, offered = package.cohort.full_title, package.patches("pending", "approved")
    if package.tier.tier.id != tier.id:
        raise StudioError(f"{title} was not run on {tier.id}.")
    if not offered:
        raise StudioError(f"{title} has no doc patches to try.")
    wanted = {tier.page_of(page) for page in pages}
    if unknown := wanted - {tier.page_of(state.draft.path) for state in offered}:
        raise StudioError(f"{title} has no patch to {listed(sorted(unknown))}.")
    tried = [state for state in offered if not wanted or tier.page_of(state.draft.path) in wanted]
    by_path = {file.path: file for file in files}
    for change in (state.change for state in tried if state.change and state.standing == "pending"):
        path = f"docs/{tier.page_of(change.path)}"
        if with_lf(decode(by_path[path].data)[0] if path in by_path else "") != with_lf(change.before or ""):
            raise StudioError(
                f"The patch to {change.path} no longer fits: the page has changed, or another patch changes it too."
            )
        by_path[path] = SandboxFile(path, ENCODINGS[change.encoding].encode(change.after or ""))
    return tuple(by_path.values()), tried


def usual_branch(package: Package) -> str:
    return f"docs/lab-{package.cohort.id}"


def put_on_branch(package: Package, folder: Path, branch: str = "", base: str = "") -> DocsBranch:
    """`folder` holds the pages in a clone of the docs' repository. Nothing there changes but the new branch."""
    approved = package.patches("approved")
    if not approved:
        raise StudioError(f"{package.cohort.full_title} has no approved doc patches. Approve them in the Inbox first.")
    name = branch.strip() or usual_branch(package)
    with closing(Workspace(folder)) as docs:
        if not docs.is_repository or docs.repository.is_private:
            raise StudioError(f"{docs.folder} is not in a git repository. Choose a clone of the docs' own.")
        repository, ref = docs.repository, f"refs/heads/{name}"
        if not can_name_a_branch(repository, name):
            raise StudioError(f"“{name}” cannot be the name of a branch.")
        if repository.commit_id(ref):
            raise StudioError(f"There is already a branch {name}. Give this one another name.")
        base = base.strip() or default_of_origin(repository) or docs.branch or "HEAD"
        start, files = docs.at(base), Files()
        for change in (state.change for state in approved if state.change):
            page = package.tier.tier.page_of(change.path)
            files[page] = _patched(docs, start, page, files.get(page) or start.file(page), change)
        files = {page: file for page, file in files.items() if file != start.file(page)}
        if not files or not start.revision:
            raise StudioError(f"{base} has these patches already.")
        pages = [(package.tier.tier.page_of(state.draft.path), state.draft.reason) for state in approved]
        body = "\n".join(f"- {page}: {reason}" for page, reason in pages if page in files)
        message = styled(docs, f"Mend what newcomers missed in {listed(sorted(files), 2)}\n\n{body}\n")
        repository.identity()
        with transaction(repository) as writing:
            commit = writing.land_on(ref, None, start.revision, WritePlan(files, message=message))
        return DocsBranch(name, commit, base, tuple(sorted(files)))


def _patched(docs: Workspace, start: Snapshot, page: str, file: File | None, change: Change) -> File:
    """The page may have moved on since the tier's copy was made, so the patch is merged into it."""
    if start.is_link(page):
        raise StudioError(f"{page} is a link in {docs.folder}, so it cannot be patched.")
    if file is None and change.before is not None:
        elsewhere = [path.removesuffix(f"/{page}") for path in start.paths if path.endswith(f"/{page}")]
        advice = f"Choose the folder that holds the pages, such as {docs.folder / elsewhere[0]}." if elsewhere else ""
        raise StudioError(f"{docs.folder} has no page {page}. {advice}".strip())
    text, encoding = decode(file.data if file else b"")
    merged = merge_texts(docs.repository, *(with_lf(each or "") for each in (text, change.before, change.after)))
    if merged is None:
        raise StudioError(f"{page} has changed there in the lines that the patch changes. No branch was made.")
    data = encoding.encode(keep_line_ends(text, merged, usual_line_end(text)))
    return File(data, file.mode) if file else File(data)
