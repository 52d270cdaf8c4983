"""Every git command that stays on this computer. Paths are relative to the workspace unless a name says otherwise."""

from studio.repository.git import GitError, GitMissing
from studio.repository.processes import user_environment
from studio.repository.repository import Blob, IdentityNeeded, NotARepository, Repository

__all__ = [
    "Blob",
    "GitError",
    "GitMissing",
    "IdentityNeeded",
    "NotARepository",
    "Repository",
    "user_environment",
]
