"""The only package that runs git. Paths are relative to the workspace unless a name says otherwise."""

from studio.repository.git import Git, GitError, GitMissing
from studio.repository.processes import user_environment
from studio.repository.repository import Blob, IdentityNeeded, NotARepository, Repository

__all__ = [
    "Blob",
    "Git",
    "GitError",
    "GitMissing",
    "IdentityNeeded",
    "NotARepository",
    "Repository",
    "user_environment",
]
