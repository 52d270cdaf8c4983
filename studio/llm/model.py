"""Asking a model: redaction, the call that can be cancelled at once, and checking the answer."""

import contextlib
import logging
import re
import threading
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Generic, Self, TypeVar
from urllib.parse import urlsplit

from pydantic import BaseModel, ValidationError

from studio.jobs import Control
from studio.llm.failures import Failure, ModelError
from studio.llm.wire import Message, ModelReply, Request, Server, Usage, Wire
from studio.settings import PROVIDERS, Provider, Settings, find_key, provider_url
from studio.text.secrets import redact

T = TypeVar("T")
Shape = TypeVar("Shape", bound=BaseModel)
_THINKING = re.compile(r"\A\s*<think>.*?</think>", re.S)
_SHORTEST_KEY = 12  # Local servers take words such as "none" for a key.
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
        self.name = choice.model.strip() or PROVIDERS[choice.provider].default_model
        self._url = provider_url(choice.provider, choice.base_url)
        self._timeout = Settings.load().model_timeout

    def ask(self, instructions: str, messages: Sequence[Message], shape: type[Shape], control: Control) -> Reply[Shape]:
        """A reply of the given shape, whose fields must all be required and hold no dict."""
        answer = self._complete(instructions, messages, shape, control)
        text = _THINKING.sub("", answer.text)
        try:
            # Servers that do not enforce the schema let a model put a fence around its JSON.
            return Reply(shape.model_validate_json(text[text.find("{") : text.rfind("}") + 1]), answer.usage)
        except ValidationError as error:
            raise self._error(Failure.MALFORMED, f"{answer.text}\n\n{error}") from None

    def say(self, instructions: str, messages: Sequence[Message], control: Control) -> Reply[str]:
        answer = self._complete(instructions, messages, None, control)
        return Reply(answer.text, answer.usage)

    def _complete(
        self, instructions: str, messages: Sequence[Message], shape: type[BaseModel] | None, control: Control
    ) -> ModelReply:
        def send(wire: Wire, server: Server) -> Awaitable[ModelReply]:
            if not self.name:
                raise self._error(Failure.NO_MODEL_NAME)
            turns = [{"role": turn.role, "content": _safe(turn.text, server) or "(empty)"} for turn in messages]
            return wire.complete(Request(self.name, _safe(instructions, server), turns, shape))

        answer = self._call(send, control)
        _log.debug("%s answered, using %d tokens", self.name, answer.usage.total)
        if answer.failure:
            raise self._error(answer.failure, answer.text)
        return answer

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
                raise self._error(kind, _safe(f"{error} {error.__cause__ or ''}".strip(), server)) from None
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
        return Server(self._url, key, self._timeout)

    def _host(self) -> str:
        with contextlib.suppress(ValueError):
            parts = urlsplit(self._url)
            if parts.scheme in ("http", "https") and parts.hostname and self._url.isprintable():
                return f"{parts.hostname}:{parts.port}" if parts.port else parts.hostname
        return ""

    def _error(self, kind: Failure, details: str = "") -> ModelError:
        info = PROVIDERS[self.choice.provider]
        message = kind.value.format(
            server=info.label if self._url == info.default_url else self._host(),
            model=self.name or "the model",
            variable=info.key_variable,
            timeout=self._timeout,
        )
        _log.debug("The call failed: %s", kind.name)  # Not the server's words, which may repeat the key or a prompt.
        details = redact(details)
        return ModelError(kind, f"{message} {details[:300]}" if kind is Failure.REJECTED else message, details)


def _safe(text: str, server: Server) -> str:
    """The one place where secrets are taken out of what is sent."""
    if len(server.key) >= _SHORTEST_KEY:
        text = text.replace(server.key, "[redacted: API key]")
    return redact(text.encode(errors="replace").decode())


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
        raise ModelError(Failure.NO_MODEL)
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
