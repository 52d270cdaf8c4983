"""The ways in which real servers differ. Each body has the shape that its server's SDK or users' reports show."""

from typing import Literal

import pytest
from pydantic import BaseModel

from studio.jobs import Control
from studio.llm import Failure, Message, ModelError
from studio.settings import Settings
from tests.support.model_server import Raw


class Pick(BaseModel):
    colours: list[Literal["Dark Red", "blue"]]


def ask(model, text="Which?", control=None):
    return model.ask("Pick.", [Message("user", text)], Pick, control or Control())


def chat(content='{"colours": []}', finish="stop", read=5, **message):
    choice = {"index": 0, "message": {"role": "assistant", "content": content, **message}, "finish_reason": finish}
    return Raw(200, {"choices": [choice], "usage": {"prompt_tokens": read, "completion_tokens": 7}})


def anthropic(status, kind, message, **more):
    return Raw(status, {"type": "error", "error": {"type": kind, "message": message, **more}})


def gemini(code, status, message):
    return Raw(code, [{"error": {"code": code, "message": message, "status": status}}])


OVER_QUOTA = "You exceeded your current quota, please check your plan and billing details."
METRIC = (
    "\n* Quota exceeded for metric: generate_content_free_tier_requests, limit: {}, model: m\nPlease retry in 1.5s."
)
SPEND_LIMIT = {"error_code": "enforced_spend_limit_reached"}
FAILURES = {
    "OpenAI without credit": (
        "openai",
        Raw(429, {"error": {"message": OVER_QUOTA, "type": "insufficient_quota", "code": "insufficient_quota"}}),
        Failure.QUOTA,
    ),
    "Anthropic's spend limit": (
        "anthropic",
        anthropic(429, "rate_limit_error", "Monthly threshold reached.", details=SPEND_LIMIT),
        Failure.QUOTA,
    ),
    "Anthropic's key for several workspaces": (
        "anthropic",
        anthropic(400, "invalid_request_error", "anthropic-workspace-id is required for this key"),
        Failure.WORKSPACE,
    ),
    "LM Studio's context": (
        "compatible",
        Raw(400, {"error": "The model is loaded with context length of only 4096 tokens, which is not enough."}),
        Failure.TOO_LONG,
    ),
    "Gemini's key": ("compatible", gemini(400, "INVALID_ARGUMENT", "Please pass a valid API key"), Failure.BAD_KEY),
    "Gemini without quota": (
        "compatible",
        gemini(429, "RESOURCE_EXHAUSTED", OVER_QUOTA + METRIC.format(0)),
        Failure.QUOTA,
    ),
    "OpenRouter without credit": (
        "compatible",
        Raw(200, {"error": {"code": 402, "message": "Insufficient credits."}}),
        Failure.QUOTA,
    ),
}


@pytest.mark.parametrize("case", FAILURES)
def test_the_cause_is_read_from_the_body_and_not_waited_for(model_server, case):
    provider, reply, kind = FAILURES[case]
    model_server.respond = lambda _: reply
    with pytest.raises(ModelError) as caught:
        ask(model_server.model(provider))
    assert (caught.value.kind, "Wait" in caught.value.message) == (kind, False)
    assert len(model_server.requests) <= 2


@pytest.mark.parametrize(
    ("provider", "busy"),
    [
        ("anthropic", anthropic(529, "overloaded_error", "Overloaded")),
        ("compatible", gemini(429, "RESOURCE_EXHAUSTED", OVER_QUOTA + METRIC.format(15))),
    ],
)
def test_a_busy_server_is_tried_again_patiently(model_server, provider, busy):
    said = []
    model_server.reply(*[busy] * 7, {"colours": ["blue"]})
    assert ask(model_server.model(provider), control=Control(said.append)).value.colours == ["blue"]
    assert "busy" in said[0].text
    model_server.respond = lambda _: busy
    with pytest.raises(ModelError, match=r"overloaded|limiting"):
        ask(model_server.model(provider))


@pytest.mark.parametrize(
    ("words", "read", "cut"), [(9000, 4096, True), (3600, 4095, True), (3000, 4096, False), (3600, 3900, False)]
)
def test_a_prompt_that_the_server_cut_is_an_error(model_server, words, read, cut):
    model_server.reply(chat(read=read))
    if cut:
        with pytest.raises(ModelError, match="OLLAMA_CONTEXT_LENGTH"):
            ask(model_server.model(), "word " * words)
    else:
        assert ask(model_server.model(), "word " * words).usage.input_tokens == read


def test_azure_gets_the_name_that_it_wants_for_the_cap(model_server):
    said = "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead."
    model_server.reply(Raw(400, {"error": {"message": said, "param": "max_tokens"}}), chat())
    ask(model_server.model())
    body = model_server.requests[1].body
    assert ("max_tokens" in body, body["max_completion_tokens"], "response_format" in body) == (False, 32_000, True)


def test_reasoning_that_uses_up_the_cap_gets_more_room_once(model_server):
    model_server.reply(chat("", "length", reasoning_content="Hmm"), chat())
    assert ask(model_server.model()).usage.output_tokens == 14
    assert [request.body["max_tokens"] for request in model_server.requests] == [4096, 32_000]
    model_server.reply(chat("", "length"), Raw(400, {"error": {"message": "max_tokens is too large"}}))
    with pytest.raises(ModelError, match="cut off"):
        ask(model_server.model())


def test_an_answer_in_parts_or_in_another_letter_case_is_read(model_server):
    parts = [
        {"type": "thinking", "thinking": [{"type": "text", "text": "{"}]},
        {"type": "text", "text": '{"colours": ["blue"]}'},
    ]
    model_server.reply(chat(parts), {"colours": ["dark red", "Blue"]}, {"colours": ["green"]})
    assert ask(model_server.model()).value.colours == ["blue"]
    assert ask(model_server.model("anthropic")).value.colours == ["Dark Red", "blue"]
    with pytest.raises(ModelError, match="JSON form"):
        ask(model_server.model("anthropic"))


def test_the_workspace_id_goes_to_anthropic_alone(model_server):
    Settings.update(anthropic_workspace="wrkspc_1")
    model_server.respond = lambda _: {"colours": []}
    for provider in ("anthropic", "compatible"):
        ask(model_server.model(provider))
    assert [request.headers.get("anthropic-workspace-id") for request in model_server.requests] == ["wrkspc_1", None]


def test_a_socks_proxy_in_the_environment_can_be_used(monkeypatch):
    from studio.llm.openai_wire import Responses
    from studio.llm.wire import Server

    monkeypatch.setenv("ALL_PROXY", "socks5://127.0.0.1:9")
    mounts = Responses(Server("https://models.example/v1", "key", 1))._client._client._mounts
    assert [type(transport._pool).__name__ for transport in mounts.values() if transport] == ["AsyncSOCKSProxy"]
