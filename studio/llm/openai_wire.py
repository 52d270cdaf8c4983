"""OpenAI's Responses API, and Chat Completions for compatible servers, which enforce a schema only there."""

import os
import re
from dataclasses import replace
from typing import Any

import openai
from pydantic import BaseModel

from studio.llm.failures import Failure, failure_for_connection, failure_for_status
from studio.llm.wire import RETRIES, ModelReply, Request, Server, Usage, described

_SHORT_ANSWER, _WITH_REASONING = 4_096, 32_000  # Tokens. A local server refuses a cap that its context cannot hold.


class _Client:
    def __init__(self, server: Server, headers: dict[str, Any] | None = None) -> None:
        self._client = openai.AsyncOpenAI(
            # Without a key of ours the SDK would take OpenAI's from the environment.
            api_key=server.key or "none",
            admin_api_key="",
            base_url=server.url,
            timeout=server.timeout,
            max_retries=RETRIES,
            default_headers=headers,
            http_client=openai.DefaultAsyncHttpxClient(**server.http_options),
        )

    async def models(self) -> list[str]:
        return [model.id async for model in self._client.models.list()]

    async def close(self) -> None:
        await self._client.close()

    def classify(self, error: Exception) -> Failure:
        if isinstance(error, openai.APIStatusError):
            return failure_for_status(error.status_code, error.response.text)
        return failure_for_connection(error) if isinstance(error, openai.APIConnectionError) else Failure.GARBLED


class Responses(_Client):
    async def complete(self, request: Request) -> ModelReply:
        text: Any = {"format": {"type": "json_schema", **_strict(request.shape)}} if request.shape else openai.omit
        response = await self._client.responses.create(
            model=request.model,
            instructions=request.instructions,
            input=request.messages,
            text=text,
            max_output_tokens=16_000,
            store=False,
        )
        used = response.usage
        usage = Usage(used.input_tokens or 0, used.output_tokens or 0) if used else Usage()
        parts = [part for item in response.output if item.type == "message" for part in item.content]
        if refusal := " ".join(part.refusal for part in parts if part.type == "refusal"):
            return ModelReply(refusal, usage, Failure.REFUSED)
        if response.status == "incomplete":
            filtered = response.incomplete_details and response.incomplete_details.reason == "content_filter"
            return ModelReply(response.output_text, usage, Failure.REFUSED if filtered else Failure.TRUNCATED)
        if response.error:
            return ModelReply(response.error.message, usage, failure_for_status(500, str(response.error)))
        return ModelReply(response.output_text, usage)


class ChatCompletions(_Client):
    def __init__(self, server: Server) -> None:
        # The SDK adds these from the environment, where they are meant for OpenAI alone.
        custom = [line.partition(":")[0].strip() for line in os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines()]
        headers: dict[str, Any] = dict.fromkeys(["OpenAI-Organization", "OpenAI-Project", *custom], openai.omit)
        super().__init__(server, headers | {"Authorization": f"Bearer {server.key or 'none'}"})

    async def complete(self, request: Request) -> ModelReply:
        """Servers differ in what they take, and say so only by refusing. Each allowance is made once."""
        schema = {"type": "json_schema", "json_schema": _strict(request.shape)} if request.shape else None
        options: dict[str, Any] = {"max_tokens": _SHORT_ANSWER} | ({"response_format": schema} if schema else {})
        instructions, cut_short = request.instructions, None
        while True:
            messages: list[Any] = [{"role": "system", "content": instructions}, *request.messages]
            try:
                completion = await self._client.chat.completions.create(
                    model=request.model, messages=messages, **options
                )
            except (openai.BadRequestError, openai.UnprocessableEntityError) as error:
                said = error.response.text
                if "max_completion_tokens" in said and "nsupported" in said and options.pop("max_tokens", None):
                    options["max_completion_tokens"] = _WITH_REASONING
                elif re.search("response_format|json_schema", said) and options.pop("response_format", None):
                    instructions = described(request)
                elif cut_short:
                    return cut_short
                else:
                    raise
                continue
            reply = _chat_reply(completion, messages)
            if cut_short:
                return replace(reply, usage=reply.usage + cut_short.usage)
            if (
                reply.failure is not Failure.TRUNCATED
                or "max_tokens" not in options
                or not _reasoned(completion, reply)
            ):
                return reply
            options["max_tokens"], cut_short = _WITH_REASONING, reply


def _chat_reply(completion: Any, messages: list[Any]) -> ModelReply:
    # OpenRouter has answered 200 by the time that its provider fails.
    if error := next(
        filter(None, (getattr(each, "error", None) for each in (completion, *(completion.choices or ())))), None
    ):
        code = error.get("code") if isinstance(error, dict) else None
        return ModelReply(str(error), Usage(), failure_for_status(code if isinstance(code, int) else 500, str(error)))
    used, choice = completion.usage, completion.choices[0]
    usage = Usage(used.prompt_tokens or 0, used.completion_tokens or 0) if used else Usage()
    text = choice.message.refusal or choice.message.content or ""
    if isinstance(text, list):  # Mistral sends parts, its thinking among them.
        text = "".join(part.get("text", "") for part in text if part.get("type") == "text")
    if _was_cut(messages, usage.input_tokens):
        return ModelReply(f"It read {usage.input_tokens:,} tokens.", usage, Failure.PROMPT_CUT)
    if choice.message.refusal or choice.finish_reason == "content_filter":
        return ModelReply(text, usage, Failure.REFUSED)
    return ModelReply(text, usage, Failure.TRUNCATED if choice.finish_reason == "length" else None)


def _was_cut(messages: list[Any], tokens_read: int) -> bool:
    """Only the count gives it away: far too few for the text, or too few and just the size of a context."""
    expected = sum(len(" ".join(message["content"].split())) for message in messages) / 4
    fills_a_context = any(0 <= 2**power - tokens_read <= 8 for power in range(11, 18))
    return tokens_read >= 1000 and tokens_read < expected * (1 if fills_a_context else 0.55)


def _reasoned(completion: Any, reply: ModelReply) -> bool:
    message, details = completion.choices[0].message, getattr(completion.usage, "completion_tokens_details", None)
    signs = (
        getattr(details, "reasoning_tokens", 0),
        *(getattr(message, name, "") for name in ("reasoning", "reasoning_content")),
    )
    return any(signs) or not reply.text.strip() or reply.text.lstrip().startswith("<think>")


def _strict(shape: type[BaseModel]) -> dict[str, Any]:
    # The SDK's one public way to its strict form of a schema.
    schema = openai.pydantic_function_tool(shape)["function"]["parameters"]
    return {"name": "reply", "strict": True, "schema": schema}
