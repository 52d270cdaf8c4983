"""Files the proposals that wait in a new sample's inbox."""

import tomllib
from datetime import timedelta

from studio.assets import resource_text
from studio.knowledge.change import Change, file_change
from studio.knowledge.document import File
from studio.review import Inbox
from studio.review.intake import change_from_update
from studio.sample.reviews import FICTION
from studio.sample.story import Table
from studio.workspace import Snapshot, Workspace
from studio.workspace.records import Proposal
from studio.workspace.stored import now


def file_proposals(workspace: Workspace) -> None:
    inbox, snapshot = Inbox(workspace), workspace.snapshot()
    for fields in tomllib.loads(resource_text("sample/proposals.toml"))["proposal"]:
        changes = tuple(_change(snapshot, update) for update in fields.pop("update"))
        created = now() - timedelta(minutes=fields.pop("minutes_old"))
        inbox.file(Proposal(**fields, created=created, model=FICTION, changes=changes), snapshot)


def _change(snapshot: Snapshot, update: Table) -> Change:
    if "action" in update:
        return change_from_update(snapshot, update)
    old = snapshot.read(update["file"]) or b""
    new = old.replace(update["old"].encode(), update["new"].encode())
    return file_change(update["file"], File(old), File(new), reasoning=update["reasoning"])
