"""Asking a model: redaction, the call that can be cancelled at once, and checking the answer."""

import contextlib
import json
import logging
import os
import re
import threading
from collections.abc import Awaitable, Callable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import reduce
from operator import getitem
from typing import Generic, Self, TypeVar
from urllib.parse import urlsplit

from pydantic import BaseModel, ValidationError

from studio.jobs import Control
from studio.llm.coding_agents import ask_agent, installed_agents
from studio.llm.failures import Failure, ModelError, retry_after
from studio.llm.wire import Message, ModelReply, Request, Server, Usage, Wire
from studio.settings import PROVIDERS, Provider, Settings, find_key, provider_url
from studio.text.encoding import encodable
from studio.text.secrets import redact

T = TypeVar("T")
Shape = TypeVar("Shape", bound=BaseModel)
_THINKING = re.compile(r"\A\s*<think>.*?</think>", re.S)
_SHORTEST_KEY = 12  # Local servers take words such as "none" for a key.
_PAUSES = (2, 5, 15, 30, 60)  # Seconds, between tries of an overloaded server.
_LONGEST_PAUSE = 120
_log = logging.getLogger(__name__)
_importing = threading.Lock()


@dataclass(frozen=True)
class ModelChoice:
    """Empty fields mean the provider's defaults, and the key that is saved or in the environment."""

    provider: Provider
    model: str = ""
    base_url: str = ""
    key: str = field(default="", repr=False)

    @classmethod
    def from_settings(cls, provider: Provider | None = None, model: str = "", base_url: str = "") -> Self:
        """The saved choice with overrides. The saved model and URL belong to the saved provider alone."""
        saved = Settings.load()
        if provider is None and (problem := Settings.problem()) and saved.provider == "none":
            raise ModelError(Failure.NO_MODEL, problem)
        if provider is None and base_url and saved.provider == "none":
            provider = "compatible"
        if provider not in (None, saved.provider):
            return cls(provider or saved.provider, model, base_url)
        return cls(saved.provider, model or saved.model, base_url or saved.base_url)


@dataclass(frozen=True)
class Reply(Generic[T]):
    value: T
    usage: Usage


class Model:
    def __init__(self, choice: ModelChoice) -> None:
        self.choice = choice
        self._info = PROVIDERS[choice.provider]
        self.name = choice.model.strip() or (self._info.label if self._info.program else self._info.default_model)
        self._url = provider_url(choice.provider, choice.base_url)
        self._timeout = Settings.load().model_timeout

    def ask(self, instructions: str, messages: Sequence[Message], shape: type[Shape], control: Control) -> Reply[Shape]:
        """A reply of the given shape, whose fields must all be required and hold no dict."""
        answer = self._complete(instructions, messages, shape, control)
        text = _THINKING.sub("", answer.text)
        try:
            # Servers that do not enforce the schema let a model put a fence around its JSON.
            return Reply(_validated(shape, text[text.find("{") : text.rfind("}") + 1]), answer.usage)
        except ValidationError as error:
            raise self._error(Failure.MALFORMED, f"{answer.text}\n\n{error}") from None

    def say(self, instructions: str, messages: Sequence[Message], control: Control) -> Reply[str]:
        answer = self._complete(instructions, messages, None, control)
        return Reply(answer.text, answer.usage)

    def _complete(
        self, instructions: str, messages: Sequence[Message], shape: type[BaseModel] | None, control: Control
    ) -> ModelReply:
        def request(model: str, key: str) -> Request:
            turns = [{"role": turn.role, "content": _safe(turn.text, key) or "(empty)"} for turn in messages]
            return Request(model, _safe(instructions, key), turns, shape)

        def send(wire: Wire, server: Server) -> Awaitable[ModelReply]:
            if not self.name:
                raise self._error(Failure.NO_MODEL_NAME)
            return wire.complete(request(self.name, server.key))

        def attempt() -> ModelReply:
            if self._info.program:
                _log.debug("Running %s", self._info.program)
                answer = ask_agent(self.choice.provider, request(self.choice.model.strip(), ""), self._timeout, control)
            else:
                answer = self._call(send, control)
            _log.debug("%s answered, using %d tokens", self.name, answer.usage.total)
            if answer.failure:
                raise self._error(answer.failure, answer.text)
            return answer

        for pause in () if self._info.program else _PAUSES:  # A coding agent has already tried again by itself.
            try:
                return attempt()
            except ModelError as error:
                asked_to_wait = error.kind is Failure.RATE_LIMIT and error.retry_after is not None
                seconds = pause if error.retry_after is None else error.retry_after
                if not (asked_to_wait or error.kind is Failure.OVERLOADED) or seconds > _LONGEST_PAUSE:
                    raise
                control.progress(f"The model's server is busy. Trying again in {seconds:.0f} seconds")
                control.sleep(seconds)
        return attempt()

    def _call(self, send: Callable[[Wire, Server], Awaitable[T]], control: Control) -> T:
        """Work on another thread, since importing an SDK, a keyring and a name lookup cannot be interrupted."""
        import asyncio

        outcome: Future[T] = Future()
        woken = threading.Event()

        async def call() -> T:
            server = self._server()
            _log.debug("Calling %s at %s", self.name or "the server", self._host())
            wire = _open_wire(self.choice.provider, server)
            loop, task = asyncio.get_running_loop(), asyncio.current_task()
            assert task
            try:
                with control.on_cancel(lambda: loop.call_soon_threadsafe(task.cancel)):
                    control.check()
                    return await asyncio.wait_for(send(wire, server), server.timeout)
            except ModelError:
                raise
            except Exception as error:
                kind = Failure.SILENT if isinstance(error, TimeoutError) else wire.classify(error)
                said = f"{error} {error.__cause__ or ''} {getattr(error, 'body', None) or ''}"
                failure = self._error(kind, _safe(said.strip(), server.key))
                failure.retry_after = retry_after(error)
                raise failure from None
            finally:
                await wire.close()

        def run() -> None:
            try:
                outcome.set_result(asyncio.run(call()))
            except BaseException as error:
                outcome.set_exception(error)
            woken.set()

        control.check()
        threading.Thread(target=run, name="model-call", daemon=True).start()
        with control.on_cancel(woken.set):
            woken.wait()
        control.check()
        return outcome.result()

    def _server(self) -> Server:
        if self.choice.provider == "none":
            raise self._error(Failure.NO_MODEL)
        if not self._host():
            raise self._error(Failure.BAD_URL)
        found = None if self.choice.key.strip() else find_key(self.choice.provider, self.choice.base_url)
        key = found.value if found else self.choice.key.strip()
        if not key and self.choice.provider != "compatible":
            raise self._error(Failure.NO_KEY)
        if not (key.isascii() and key.isprintable()):
            raise self._error(Failure.BAD_KEY, "The key holds characters that no key has.")
        workspace = Settings.load().anthropic_workspace or os.environ.get("ANTHROPIC_WORKSPACE_ID", "")
        return Server(self._url, key, self._timeout, workspace.strip())

    def _host(self) -> str:
        with contextlib.suppress(ValueError):
            parts = urlsplit(self._url)
            if parts.scheme in ("http", "https") and parts.hostname and self._url.isprintable():
                return f"{parts.hostname}:{parts.port}" if parts.port else parts.hostname
        return ""

    def _error(self, kind: Failure, details: str = "") -> ModelError:
        info = self._info
        message = kind.value.format(
            server=info.label if info.program or self._url == info.default_url else self._host(),
            model=self.name or "the model",
            variable=info.key_variable,
            timeout=self._timeout,
        )
        _log.debug("The call failed: %s", kind.name)  # Not the server's words, which may repeat the key or a prompt.
        details = redact(details)
        quoted = kind in (Failure.REJECTED, Failure.PROGRAM_FAILED)
        return ModelError(kind, f"{message} {details[:300]}" if quoted else message, details)


def _validated(shape: type[Shape], text: str) -> Shape:
    """Anthropic may change the letter case of an enum's value."""
    try:
        return shape.model_validate_json(text)
    except ValidationError as error:
        misspelt = [each for each in error.errors() if each["type"] in ("literal_error", "enum")]
        if not misspelt:
            raise
    choices, value = set(_choices(shape.model_json_schema())), json.loads(text)
    for each in misspelt:
        matches = [choice for choice in choices if choice.casefold() == str(each["input"]).casefold()]
        with contextlib.suppress(LookupError, TypeError):  # Inside a union, the place is not a plain path.
            if len(matches) == 1:
                reduce(getitem, each["loc"][:-1], value)[each["loc"][-1]] = matches[0]
    return shape.model_validate_json(json.dumps(value))


def _choices(schema: object) -> Iterator[str]:
    if isinstance(schema, dict):
        yield from (each for each in (*schema.get("enum", ()), schema.get("const")) if isinstance(each, str))
    for inner in schema.values() if isinstance(schema, dict) else schema if isinstance(schema, list) else ():
        yield from _choices(inner)


def _safe(text: str, key: str) -> str:
    """The one place where secrets are taken out of what is sent."""
    if len(key) >= _SHORTEST_KEY:
        text = text.replace(key, "[redacted: API key]")
    return redact(encodable(text))


def _open_wire(provider: Provider, server: Server) -> Wire:
    with _importing:  # Jobs that start together would otherwise see each other's half-imported SDK.
        if provider == "anthropic":
            from studio.llm.anthropic_wire import Messages

            return Messages(server)
        from studio.llm.openai_wire import ChatCompletions, Responses

        return Responses(server) if provider == "openai" else ChatCompletions(server)


def open_model(choice: ModelChoice) -> Model | None:
    return None if choice.provider == "none" else Model(choice)


def require_model(choice: ModelChoice) -> Model:
    if choice.provider == "none":
        offers = (
            f" {PROVIDERS[name].label} is installed, and needs no key: --provider {name}."
            for name in installed_agents()
        )
        raise ModelError(Failure.NO_MODEL, Failure.NO_MODEL.value + next(offers, ""))
    return Model(choice)


def list_models(choice: ModelChoice, control: Control) -> list[str]:
    return sorted(set(require_model(choice)._call(lambda wire, _: wire.models(), control)))


class _Greeting(BaseModel):
    ready: bool


def check_connection(choice: ModelChoice, control: Control) -> str:
    """Make one tiny call of the kind that learning makes, which proves address, key, model and schema support."""
    model = require_model(choice)
    usage = model.ask('Answer with {"ready": true}.', [Message("user", "Are you ready?")], _Greeting, control).usage
    return f"Connected. {model.name} answered" + (f", using {usage.total} tokens." if usage.total else ".")
