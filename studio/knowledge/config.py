"""The optional .studio/config.toml of a workspace."""

from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from studio.knowledge.entry import Split

CONFIG_PATH = ".studio/config.toml"


@dataclass(frozen=True)
class Config:
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    loaded: tuple[str, ...] = ()  # Experience fields that this team's harness loads beyond the usual ones.
    lines: int = 100
    file_tokens: int = 2500
    prompt_tokens: int = 12000
    split: dict[str, Split] = field(default_factory=dict)
    principles: dict[str, tuple[str, ...]] = field(default_factory=dict)
    subject: str = ""  # The first line of a commit, with {subject} where the studio's own words go.
    problem: str = ""  # Why the file was not used.

    def split_of(self, path: str) -> Split | None:
        return next((split for pattern, split in self.split.items() if covers((pattern,), path)), None)


def covers(patterns: tuple[str, ...], path: str) -> bool:
    """Whether a pattern names the path or a folder above it."""
    return any(
        path == p or path.startswith(p + "/") or fnmatchcase(path, p) or fnmatchcase(path, p + "/*") for p in patterns
    )


def read_config(data: bytes | None) -> Config:
    """A file that cannot be used gives the defaults, with the cause in `problem`."""
    if data is None:
        return Config()
    from studio.knowledge.config_file import settings_in  # Most workspaces have no config, and pydantic loads slowly.

    try:
        return Config(**settings_in(data))
    except (ValueError, RecursionError) as error:
        return Config(problem=f"{CONFIG_PATH} was not used: {error}.")
