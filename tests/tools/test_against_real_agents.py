"""Holds `context` against what the real programs send, line by line. docs/loading.md says how to run it."""

import os
from collections import Counter
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from studio.knowledge.paths import folder_of
from studio.text.front_matter import body_of, read_front_matter
from tests.support.real_agent_turns import sent_by
from tests.support.tool_rules import EVERY_RULE, NO_CLAUDE_FILE, TOUCHED
from tests.support.workspaces import Folder

pytestmark = [
    pytest.mark.skipif(not os.environ.get("STUDIO_REAL_AGENTS"), reason="STUDIO_REAL_AGENTS is not set"),
    pytest.mark.parametrize("tool", ["claude", "codex", "gemini"]),
]
REPOSITORIES = list(filter(None, os.environ.get("STUDIO_REAL_REPOSITORIES", "").split(os.pathsep)))
# These would have the agent run a stranger's hooks and servers.
SETTINGS = [".mcp.json", ".claude/settings*.json", ".gemini/settings.json", ".codex/*.toml", ".codex/hooks.json"]


@pytest.mark.parametrize("start", ["", "app"])
@pytest.mark.parametrize("files", [EVERY_RULE, NO_CLAUDE_FILE], ids=["every-rule", "no-claude-file"])
def test_a_repository_that_has_every_rule(repo, tool, files, start):
    repo.commit(files)
    assert differences(repo, tool, start, TOUCHED) == []


@pytest.mark.parametrize("source", REPOSITORIES, ids=lambda source: Path(source).name)
def test_a_real_repository(tmp_path, tool, source):
    Folder(tmp_path).git("clone", "-q", source, "clone")
    clone = Folder(tmp_path / "clone")
    for settings in [file for pattern in SETTINGS for file in clone.path.rglob(pattern)]:
        settings.unlink()
    snapshot = clone.open().snapshot()
    nested = [folder_of(path) for path in snapshot.paths if path.endswith(("/CLAUDE.md", "/AGENTS.md"))]
    touched = f"{next((each for each in nested if not each.startswith(('.', 'test'))), 'src')}/touched.ts"
    clone.write({touched: "export {};\n"})
    assert differences(clone, tool, "", touched) == []


@cache
def own_words(tool):
    """What it sends from an empty repository."""
    with TemporaryDirectory() as empty:
        Folder(empty).git("init", "-q")
        return sent_by(tool, empty)[0]


def differences(repo, tool, start, touched):
    snapshot = repo.open().snapshot()
    stages = [[]] if tool == "codex" else [[], [touched]]  # Codex loads nothing more as it works.
    turns = sent_by(tool, repo.path / start, str(repo.path / touched) if stages[1:] else "")
    found = []
    for touching, sent in zip(stages, turns, strict=True):
        context = snapshot.context(tool, start, touching)
        ours, paths = context.prompt.text, {*snapshot.catalogue.documents, *(file.path for file in context.files)}
        paths |= {path for path in snapshot.paths if path.startswith("d/")}
        for path, telltales in telltales_of(snapshot, paths, tool).items():
            wrong = [words for words in telltales if (words in ours) != (words in sent)]
            wrong = [words for words in wrong if words in ours or words not in own_words(tool)]
            found += [(touching, path, "only ours" if words in ours else "only theirs", words) for words in wrong[:1]]
    return found


def telltales_of(snapshot, paths, tool):
    """The words that show whether each file, or its description, was given."""
    texts = {path: snapshot.contexts.files.text(path) for path in paths}
    lines = {path: {line.strip() for line in body_of(text).splitlines()} for path, text in texts.items()}
    counts = Counter(line for own in lines.values() for line in own)
    telltales = {}
    for path, own in lines.items():
        # Gemini puts an import in place of its line, and a short line may be part of another file's.
        telltales[path] = [
            line
            for line in own
            if counts[line] == 1 and "@" not in line and (len(line) > 40 or line.startswith(("mark", "Early")))
        ]
        values = read_front_matter(texts[path]).values
        if tool == "codex":  # With a model that it does not know, it has room only for the skills' names.
            telltales[path] += [f"{values['name']}: "] if values.get("name") else []
        elif values.get("description"):
            telltales[path].append(values["description"].partition("\n")[0][:25])
    return telltales
