"""The user's lab settings: the sandbox, the stuck thresholds and each worker's caps."""

from typing import ClassVar, Literal

from pydantic import Field

from studio.lab.hint_timing import Thresholds
from studio.settings import Section

MOST_WORKERS = 64


class LabSettings(Section):
    section: ClassVar[str] = "lab"

    workers: int = Field(default=3, ge=1, le=MOST_WORKERS)
    sandbox: Literal["auto", "bubblewrap", "docker"] = "auto"
    docker_image: str = "debian:stable-slim"
    docker_contexts: tuple[str, ...] = ()
    # By a workspace's docs folder, the same folder in a clone of the docs' own repository.
    docs_clones: dict[str, str] = Field(default_factory=dict)

    stuck_seconds: int = Field(default=300, ge=1, le=86_400)
    stuck_attempts: int = Field(default=3, ge=1, le=100)
    escalation_seconds: int = Field(default=120, ge=1, le=86_400)

    max_steps: int = Field(default=40, ge=1, le=1_000)
    max_minutes: int = Field(default=30, ge=1, le=1_440)
    max_tokens: int = Field(default=600_000, ge=1_000, le=100_000_000)
    max_reviews: int = Field(default=3, ge=1, le=20)
    command_seconds: int = Field(default=60, ge=1, le=3_600)
    output_bytes: int = Field(default=6_000, ge=200, le=200_000)

    @property
    def thresholds(self) -> Thresholds:
        return Thresholds(self.stuck_seconds, self.stuck_attempts, self.escalation_seconds)
