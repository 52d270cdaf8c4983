"""The ways in which a call to a model fails, each with its own plain message."""

import re
from enum import Enum

from studio.errors import StudioError


class Failure(Enum):
    NO_MODEL = "This needs a model. Choose a provider in Settings (on the command line, --provider)."
    NO_MODEL_NAME = "No model is named for {server}. Choose one in Settings (on the command line, --model)."
    BAD_URL = "The server's address must look like http://localhost:11434/v1. Set it in Settings, or pass --base-url."
    NO_KEY = "There is no API key for {server}. Enter one in Settings, or set {variable}."
    BAD_KEY = "{server} did not accept the API key. Check it in Settings, or in {variable}."
    FORBIDDEN = "{server} does not let this key use {model}. Choose another model or key."
    NOT_FOUND = "{server} does not know {model}, or the address is wrong. Check both in Settings."
    RATE_LIMIT = "{server} is limiting the rate of requests. Wait a little, or run fewer jobs at once, and retry."
    QUOTA = "The account at {server} is out of credit or quota. Top it up and retry."
    WORKSPACE = (
        "This key serves several of {server}'s workspaces. Enter one's ID in Settings, or set ANTHROPIC_WORKSPACE_ID."
    )
    OVERLOADED = "{server} stayed overloaded through several tries. Retry later, or choose another model."
    SERVER = "{server} had an internal error. Retry in a moment."
    TOO_LONG = "The request is longer than {model} can read. Lower the token budget in Settings, or shorten the text."
    PROMPT_CUT = (
        "{server} silently cut the request to fit its context, so its answer was not used. Raise the context (for "
        "Ollama, set OLLAMA_CONTEXT_LENGTH), or lower the token budget in Settings."
    )
    REJECTED = "{server} rejected the request."
    UNREACHABLE = "{server} could not be reached. Check the network and the address, and retry."
    SILENT = "{server} sent no answer within {timeout:g} seconds. Retry, or choose a faster model."
    DROPPED = "The connection to {server} dropped before the answer was complete. Retry."
    GARBLED = "The reply from {server} is not that of a model server. Check the provider and the address."
    TRUNCATED = "The answer from {model} was cut off at its length limit, so none of it was used. Retry with less."
    REFUSED = "{model} refused to answer. Reword the request, or choose another model."
    NO_PROGRAM = "{server} was not found on this computer. Install it, or choose another provider in Settings."
    SIGNED_OUT = "{server} is not signed in. Start it once in a terminal and sign in, then retry."
    PROGRAM_FAILED = "{server} could not answer. It said:"
    MALFORMED = "{model} did not answer in the requested JSON form. Retry, or choose a stronger model."


class ModelError(StudioError):
    def __init__(self, kind: Failure, message: str = "", details: str = "") -> None:
        super().__init__(message or kind.value, details)
        self.kind = kind
        self.retry_after: float | None = None  # The seconds that the server asked for.


_TOO_LONG = re.compile(r"context[ _](length|size|window)|too (long|large)|maximum context|too many tokens", re.I)
# Gemini words every limit as a quota. Only one of nothing, or one for the day, is not over in a moment.
_QUOTA = re.compile(r"insufficient_quota|spend_limit_reached|credit balance|API usage limits|limit: 0,|PerDay", re.I)
_BAD_KEY = re.compile(r"API_KEY_INVALID|valid API key|API key not valid", re.I)
_BY_STATUS = {
    401: Failure.BAD_KEY,
    402: Failure.QUOTA,
    403: Failure.FORBIDDEN,
    404: Failure.NOT_FOUND,
    413: Failure.TOO_LONG,
    429: Failure.RATE_LIMIT,
    502: Failure.OVERLOADED,
    503: Failure.OVERLOADED,
    529: Failure.OVERLOADED,
}


def failure_for_status(status: int, body: str) -> Failure:
    """`body` is all that the server sent: the cause is seldom in the message alone."""
    if _QUOTA.search(body) or (status == 400 and "billing" in body.lower()):
        return Failure.QUOTA
    if status in (400, 422, 429, 500) and _TOO_LONG.search(body):
        return Failure.TOO_LONG
    if status == 400 and _BAD_KEY.search(body):
        return Failure.BAD_KEY
    if status in (400, 403) and re.search(r"workspace[-_ ]id", body, re.I):
        return Failure.WORKSPACE
    if status >= 500 and "overloaded" in body.lower():
        return Failure.OVERLOADED
    if status < 400:
        return Failure.GARBLED
    return _BY_STATUS.get(status, Failure.SERVER if status >= 500 else Failure.REJECTED)


def failure_for_connection(error: BaseException) -> Failure:
    """Both SDKs wrap their HTTP library's error, whose name tells a failed dial from a broken line."""
    cause = type(error.__cause__).__name__
    if cause.startswith(("Connect", "Proxy")):
        return Failure.UNREACHABLE
    return Failure.SILENT if "Timeout" in cause else Failure.DROPPED


def retry_after(error: Exception) -> float | None:
    """The seconds that the server asks for, in a header or, as Gemini does, in words."""
    if (response := getattr(error, "response", None)) is None:
        return None
    in_words = re.search(r"retry in ([\d.]+)s", str(getattr(error, "body", "")))
    hints = ((response.headers.get("retry-after-ms"), 1000), (response.headers.get("retry-after"), 1))
    for text, per_second in (*hints, (in_words and in_words[1], 1)):
        if text and re.fullmatch(r"\d+(\.\d+)?", text):
            return float(text) / per_second
    return None
