"""The person's settings for working in a team. They apply to every workspace that has a team's address."""

from typing import ClassVar

from pydantic import AwareDatetime

from studio.settings import Section


class TeamSettings(Section):
    section: ClassVar[str] = "team"

    share_since: AwareDatetime | None = None  # Proposals made after this are shared. Older ones stay private.
    send_on_commit: bool = False
