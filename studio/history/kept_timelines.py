"""The timelines of long documents, kept from one command to the next."""

from studio.history.commit_index import Filter
from studio.history.events import Timeline
from studio.history.history import History
from studio.repository.log import shallow_commits
from studio.result_cache import ResultCache, program_version

_WORTH_KEEPING = 200  # Events.


def document_timeline(history: History, path: str) -> Timeline:
    """Reasons and reviews are committed too, so a timeline holds until the next commit."""
    repository = history.workspace.repository
    kept = ResultCache("timelines", (str(history.workspace.folder), path))
    premises = (program_version(), repository.commit_id(), sorted(shallow_commits(repository)))
    earlier, timeline = kept.read() or (None, Timeline())
    if earlier != premises:
        timeline = history.timeline(Filter(path=path))
        if len(timeline.events) >= _WORTH_KEEPING:
            kept.write((premises, timeline))
    return timeline
