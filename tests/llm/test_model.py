import socket
import threading

import pytest
from pydantic import BaseModel

from studio.jobs import Control, Jobs, Lane, State
from studio.llm import Failure, Message, Model, ModelChoice, ModelError, check_connection, list_models
from studio.settings import Settings
from tests.support.model_server import PROVIDERS, Fault
from tests.support.tokens import github_token

each_provider = pytest.mark.parametrize("provider", PROVIDERS)


class Colour(BaseModel):
    name: str


def ask(model, text="Which colour?", control=None):
    return model.ask("Name a colour.", [Message("user", text)], Colour, control or Control())


def failure(model):
    with pytest.raises(ModelError) as caught:
        ask(model)
    return caught.value


@each_provider
def test_structured_and_plain_replies(model_server, provider):
    model_server.reply({"name": "red"}, "Hello", {"ready": True})
    model = model_server.model(provider)
    reply = ask(model)
    assert (reply.value.name, reply.usage.output_tokens) == ("red", 20)
    assert model.say("Greet.", [Message("user", "Hi")], Control()).value == "Hello"
    structured, plain = model_server.requests
    assert (structured.instructions, structured.messages) == ("Name a colour.", ["Which colour?"])
    assert structured.schema["additionalProperties"] is False
    assert plain.schema is None
    assert "temperature" not in structured.body
    assert provider != "openai" or structured.body["store"] is False
    assert list_models(model.choice, Control()) == ["another", "scripted"]
    assert check_connection(model.choice, Control()).startswith("Connected. scripted answered")


@each_provider
def test_each_failure_has_its_own_message(model_server, provider):
    expected = {
        Fault(401): Failure.BAD_KEY,
        Fault(404): Failure.NOT_FOUND,
        Fault(429): Failure.RATE_LIMIT,
        Fault(429, "insufficient_quota"): Failure.QUOTA,
        Fault(500): Failure.SERVER,
        Fault(400, "the request exceeds the available context size"): Failure.TOO_LONG,
        Fault(400): Failure.REJECTED,
        Fault("dropped"): Failure.DROPPED,
        Fault("html"): Failure.GARBLED,
        Fault("truncated", '{"name": "red"}'): Failure.TRUNCATED,
        Fault("refused"): Failure.REFUSED,
        "I would say red.": Failure.MALFORMED,
    }
    errors = []
    for reply in expected:
        model_server.respond = lambda _, reply=reply: reply
        errors.append(failure(model_server.model(provider)))
    model_server.fail("silence")
    Settings.update(model_timeout=0.2)
    errors.append(failure(model_server.model(provider)))
    assert [error.kind for error in errors] == [*expected.values(), Failure.SILENT]
    assert len({error.message for error in errors}) == len(errors)


def test_mistakes_in_the_choice_are_named_before_any_request(model_server, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    assert "OPENAI_API_KEY" in failure(model_server.model("openai")).message
    for url in ("", "localhost:8080", "http://[", "http://127.0.0.1:port"):
        assert failure(Model(ModelChoice("compatible", "m", url))).kind is Failure.BAD_URL
    assert failure(Model(ModelChoice("compatible", "", model_server.url()))).kind is Failure.NO_MODEL_NAME
    assert not model_server.requests


def test_a_server_that_is_not_listening():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unused.getsockname()[1]}/v1"
    # Closed first, since macOS leaves a call to a bound port unanswered.
    assert failure(Model(ModelChoice("compatible", "m", url))).kind is Failure.UNREACHABLE


@each_provider
def test_quitting_hangs_up_on_a_silent_server(model_server, provider):
    arrived = threading.Event()
    model_server.reply(lambda _: arrived.set() or Fault("silence"))
    jobs = Jobs()
    job = jobs.submit(Lane.MODEL, "Ask", lambda control: ask(model_server.model(provider), control=control))
    assert arrived.wait(60)
    assert jobs.shutdown(30)
    assert job.status.state is State.CANCELLED
    assert model_server.hung_up.wait(30)


@each_provider
def test_secrets_are_not_sent(model_server, provider):
    model_server.reply("Fine")
    token = github_token()
    model_server.model(provider).say(f"Use {token}", [Message("user", f"and {token} \ud800")], Control())
    assert token not in str(model_server.requests[0].body)


def test_a_compatible_server_gets_nothing_meant_for_another_provider(model_server, monkeypatch):
    monkeypatch.setenv("OPENAI_ORG_ID", "for-openai")
    monkeypatch.setenv("OPENAI_ADMIN_KEY", "admin-for-openai")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Gateway: for-openai\nauthorization: Bearer for-openai")
    model_server.reply({"name": "red"})
    ask(model_server.model("compatible"))
    assert not [value for value in model_server.requests[0].headers.values() if "for-" in value]


def test_a_server_without_schema_support_is_told_the_schema_in_words(model_server):
    model_server.reply(Fault(400, "response_format is unavailable"), '<think>{hm}</think>```json\n{"name": "red"}\n```')
    assert ask(model_server.model()).value.name == "red"
    assert '"properties"' in model_server.requests[1].instructions


def test_the_saved_address_belongs_to_the_saved_provider(model_server):
    model_server.configure("compatible")
    assert ModelChoice.from_settings().base_url == model_server.url()
    assert ModelChoice.from_settings("openai") == ModelChoice("openai")
    assert Model(ModelChoice("openai")).name == "gpt-5.2"
