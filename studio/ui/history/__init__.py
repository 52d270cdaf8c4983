"""The History screen, and the timeline that other screens show beside an entry."""

from __future__ import annotations

from typing import TYPE_CHECKING

from studio.ui.session import Session

if TYPE_CHECKING:
    from studio.history import History


def history_of(session: Session) -> History:
    """The open workspace's history. Making it reads nothing; use it on a worker."""
    from studio.history import History

    return session.keep("history", lambda: History(session.workspace))
