"""One narrow interface to language models. An SDK is imported only when a call needs it."""

from studio.knowledge.prompt import estimate_tokens
from studio.llm.coding_agents import installed_agents
from studio.llm.failures import Failure, ModelError
from studio.llm.model import Model, ModelChoice, Reply, check_connection, list_models, open_model, require_model
from studio.llm.wire import Message, Usage

__all__ = [
    "Failure",
    "Message",
    "Model",
    "ModelChoice",
    "ModelError",
    "Reply",
    "Usage",
    "check_connection",
    "estimate_tokens",
    "installed_agents",
    "list_models",
    "open_model",
    "require_model",
]
