"""The MCP server. Its three tools read committed lessons and fill the inbox; none can decide or write knowledge."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field

from studio import __version__
from studio.actions import recalling
from studio.actions.agent_lessons import AgentLessons
from studio.errors import StudioError, unusable
from studio.serving.choosing import RecallRequest
from studio.workspace import Workspace
from studio.workspace.usage import Outcome

_INSTRUCTIONS = (
    "This project keeps lessons that its people have reviewed. Call recall before you start a task, and again when "
    "you turn to other files. When you learn something that the next agent would need and could not read from the "
    "code, call propose_lesson rather than editing a knowledge file. Call report_lesson when a lesson helped or proved "
    "wrong."
)
_AgentName = Annotated[str | None, Field(description="The agent or specialist whose knowledge is meant.")]
_ONLY_READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
_ONLY_ADDS = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=False)


def build_server(workspace: Workspace, agent: str = "", tool: str = "") -> MCPServer:
    logging.getLogger("studio").propagate = False  # Or the library would print every git call.
    server = MCPServer("knowledge-studio", instructions=_INSTRUCTIONS, version=__version__, log_level="WARNING")
    lessons, one_at_a_time, preparing = AgentLessons(workspace, tool, agent), threading.Lock(), threading.Lock()
    asker = recalling.running_tool_in(workspace, tool or "mcp", Path())
    background = Workspace(workspace.folder)

    @contextmanager
    def answering() -> Iterator[None]:
        try:
            with one_at_a_time:
                yield
        except StudioError as error:
            raise ToolError(error.message) from None
        except OSError as error:
            raise ToolError(unusable(error).message) from None

    def prepare() -> None:
        """A large workspace is indexed and checked here, so that neither a call nor a hook waits for it."""
        with preparing, suppress(StudioError):  # A call meets the same trouble, and tells the agent.
            recalling.prepare(background)

    def prepare_in_the_background() -> None:
        if not preparing.locked():
            threading.Thread(target=prepare, daemon=True).start()

    @server.tool(annotations=_ONLY_READS, structured_output=False)
    def recall(
        task: Annotated[str, Field(description="What you are about to do, in your own words.")],
        files: Annotated[list[str] | None, Field(description="Paths of the files that you are working on.")] = None,
        agent: _AgentName = None,
    ) -> str:
        """Get the reviewed lessons of this project that fit a task, best first, each with its id."""
        with answering():
            request = RecallRequest(task, files or (), lessons.agent_meant(agent or ""), asker=asker)
            found = recalling.recall(workspace, request, checking="small")
        prepare_in_the_background()
        return recalling.for_an_agent(found) if found else "No lesson fits."

    @server.tool(annotations=_ONLY_ADDS, structured_output=False)
    def propose_lesson(
        text: Annotated[str, Field(description="One lesson, short enough to act on. At most 4,000 characters.")],
        reason: Annotated[str, Field(description="What happened that showed it, for the reviewer.")],
        agent: _AgentName = None,
        file: Annotated[
            str | None, Field(description="The knowledge file for it. Leave out to have it placed.")
        ] = None,
        replaces: Annotated[str | None, Field(description="The id of the lesson that this corrects.")] = None,
    ) -> str:
        """Propose a lesson for a person to review. Says at once if it is known, is waiting, or was rejected and why."""
        with answering():
            return lessons.propose(text, reason, agent or "", file or "", replaces or "").message

    @server.tool(annotations=_ONLY_ADDS, structured_output=False)
    def report_lesson(
        id: Annotated[str, Field(description="The lesson's id, as it was given to you.")],
        outcome: Outcome,
        note: Annotated[str | None, Field(description="If it was wrong, what you found instead.")] = None,
    ) -> str:
        """Tell the curator that a lesson helped, or that it is wrong."""
        with answering():
            return lessons.report(id, outcome, note or "")

    prepare_in_the_background()
    return server
