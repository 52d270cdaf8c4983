"""The one kind of error that is shown to people without a traceback."""


class StudioError(Exception):
    """Says what happened and what to do. `details` holds raw output, shown on request."""

    def __init__(self, message: str, details: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.details = details


class FileUnreadable(StudioError):
    def __init__(self, path: str, cause: str) -> None:
        super().__init__(f"{path} cannot be read: {cause}.")
        self.path, self.cause = path, cause

    def __reduce__(self) -> tuple[object, ...]:
        """It may come back from a child process."""
        return type(self), (self.path, self.cause)


def unusable(error: OSError, name: str = "A file") -> StudioError:
    """`name` is for an error that names no file."""
    return StudioError(f"{error.filename or name} could not be used: {error.strerror or str(error).rstrip('.')}.")
