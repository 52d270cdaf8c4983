"""The one kind of error that is shown to people without a traceback."""


class StudioError(Exception):
    """Says what happened and what to do. `details` holds raw output, shown on request."""

    def __init__(self, message: str, details: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.details = details
