"""The last real prompt of each agent, kept privately so that opening a workspace need run nothing."""

import json
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from studio.knowledge.entry import digest_of
from studio.knowledge.real_prompt import RealPrompt
from studio.storage import FORMAT, write_atomically

_FOLDER = "cache/real-prompts"


def load_real_prompts(local: Path) -> dict[str, RealPrompt]:
    """By agent id. One that cannot be read is passed over, and that agent's prompt is assumed again."""
    found = {}
    for file in (local / _FOLDER).glob("*.json"):
        with suppress(OSError, ValueError, KeyError, TypeError):
            if (stored := json.loads(file.read_bytes()))["format"] == FORMAT:
                found[stored["agent"]] = RealPrompt(**stored["prompt"])
    return found


def save_real_prompt(local: Path, agent_id: str, prompt: RealPrompt | None) -> None:
    file = local / _FOLDER / f"{digest_of(agent_id)}.json"
    if prompt:
        write_atomically(file, json.dumps({"format": FORMAT, "agent": agent_id, "prompt": asdict(prompt)}).encode())
    else:
        file.unlink(missing_ok=True)
