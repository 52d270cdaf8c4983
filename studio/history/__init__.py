"""Timelines of the workspace, an agent, a document and one entry, read from plain git."""

from studio.history.commit_index import Filter
from studio.history.events import Difference, Event, Reason, Timeline
from studio.history.history import Deleted, History
from studio.repository.log import Commit

__all__ = ["Commit", "Deleted", "Difference", "Event", "Filter", "History", "Reason", "Timeline"]
