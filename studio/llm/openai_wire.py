"""OpenAI's Responses API, and Chat Completions for compatible servers, which enforce a schema only there."""

import json
import os
from typing import Any

import openai
from pydantic import BaseModel

from studio.llm.failures import Failure, failure_for_connection, failure_for_status
from studio.llm.wire import RETRIES, ModelReply, Request, Server, Usage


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
            return failure_for_status(error.status_code, str(error))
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
            return ModelReply(response.error.message, usage, Failure.SERVER)
        return ModelReply(response.output_text, usage)


class ChatCompletions(_Client):
    def __init__(self, server: Server) -> None:
        # The SDK adds these from the environment, where they are meant for OpenAI alone.
        custom = [line.partition(":")[0].strip() for line in os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines()]
        headers: dict[str, Any] = dict.fromkeys(["OpenAI-Organization", "OpenAI-Project", *custom], openai.omit)
        super().__init__(server, headers | {"Authorization": f"Bearer {server.key or 'none'}"})

    async def complete(self, request: Request) -> ModelReply:
        if not request.shape:
            return await self._chat(request, request.instructions, openai.omit)
        schema = _strict(request.shape)
        try:
            return await self._chat(request, request.instructions, {"type": "json_schema", "json_schema": schema})
        except (openai.BadRequestError, openai.UnprocessableEntityError) as error:
            if "response_format" not in str(error) and "json_schema" not in str(error):
                raise
        described = f"{request.instructions}\n\nAnswer only with JSON of this schema:\n{json.dumps(schema['schema'])}"
        return await self._chat(request, described, openai.omit)

    async def _chat(self, request: Request, instructions: str, response_format: Any) -> ModelReply:
        completion = await self._client.chat.completions.create(
            model=request.model,
            messages=[{"role": "system", "content": instructions}, *request.messages],
            response_format=response_format,
            max_tokens=4_096,
        )
        used, choice = completion.usage, completion.choices[0]
        usage = Usage(used.prompt_tokens or 0, used.completion_tokens or 0) if used else Usage()
        text = choice.message.refusal or choice.message.content or ""
        if choice.message.refusal or choice.finish_reason == "content_filter":
            return ModelReply(text, usage, Failure.REFUSED)
        return ModelReply(text, usage, Failure.TRUNCATED if choice.finish_reason == "length" else None)


def _strict(shape: type[BaseModel]) -> dict[str, Any]:
    # The SDK's one public way to its strict form of a schema.
    schema = openai.pydantic_function_tool(shape)["function"]["parameters"]
    return {"name": "reply", "strict": True, "schema": schema}
