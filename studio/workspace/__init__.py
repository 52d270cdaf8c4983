"""A folder of knowledge: its snapshots, and the records that the studio keeps about it."""

from studio.workspace.snapshot import Snapshot
from studio.workspace.workspace import Workspace

__all__ = ["Snapshot", "Workspace"]
