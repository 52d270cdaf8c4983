"""Anthropic's Messages API."""

from typing import Any

import anthropic

from studio.llm.failures import Failure, failure_for_connection, failure_for_status
from studio.llm.wire import RETRIES, ModelReply, Request, Server, Usage

_STOPS = {
    "max_tokens": Failure.TRUNCATED,
    "model_context_window_exceeded": Failure.TOO_LONG,
    "refusal": Failure.REFUSED,
    "schema_enforcement_failed": Failure.MALFORMED,
}


class Messages:
    def __init__(self, server: Server) -> None:
        self._client = anthropic.AsyncAnthropic(
            api_key=server.key,
            base_url=server.url,
            timeout=server.timeout,
            max_retries=RETRIES,
            default_headers={"anthropic-workspace-id": server.workspace} if server.workspace else None,
            http_client=anthropic.DefaultAsyncHttpxClient(**server.http_options),
        )

    async def complete(self, request: Request) -> ModelReply:
        output: Any = anthropic.omit
        if request.shape:
            output = {"format": {"type": "json_schema", "schema": anthropic.transform_schema(request.shape)}}
        message = await self._client.messages.create(
            model=request.model,
            system=request.instructions or anthropic.omit,
            messages=request.messages,
            output_config=output,
            max_tokens=16_000,
        )
        text = "".join(block.text for block in message.content if block.type == "text")
        used = message.usage
        usage = Usage(used.input_tokens or 0, used.output_tokens or 0) if used else Usage()
        return ModelReply(text, usage, _STOPS.get(message.stop_reason or ""))

    async def models(self) -> list[str]:
        return [model.id async for model in self._client.models.list(limit=1000)]

    async def close(self) -> None:
        await self._client.close()

    def classify(self, error: Exception) -> Failure:
        if isinstance(error, anthropic.APIStatusError):
            return failure_for_status(error.status_code, error.response.text)
        return failure_for_connection(error) if isinstance(error, anthropic.APIConnectionError) else Failure.GARBLED
