"""Installs the .deb from dist/ in a clean Debian root with no Python. Needs root and debootstrap.

STUDIO_DEBIAN_ROOT may name a root made earlier by debootstrap, which is then copied.
With STUDIO_REAL_AGENTS, the real Claude Code runs in that root too.
"""

import json
import os
import shlex
import shutil
import subprocess
from contextlib import ExitStack
from pathlib import Path

from tests.support.desktop import Desktop
from tests.support.installed_commands import LESSON, TASK, check_licences, use_commands
from tests.support.model_replies import add, lessons
from tests.support.real_agent_turns import sent_while
from tests.support.workspaces import GIT_CONFIG, Folder

DIST = Path(__file__).parents[2] / "dist"
HOOK = '#!/bin/sh\nenv > "$HOME/hook-environment"\n'


def claude_inside(root, folder, modules):
    """Writes an npm folder whose Claude Code is the real one, started where it sees nothing but `root`."""
    pattern = "node_modules/@anthropic-ai/claude-code-linux-*/claude"
    real = next(Path(os.environ["STUDIO_REAL_AGENTS"]).glob(pattern))
    files = ["--bind", root, "/", "--dev", "/dev", "--proc", "/proc", "--ro-bind", real, "/opt/claude"]
    place = ["--chdir", f"/{folder.relative_to(root)}", "--setenv", "HOME", "/root", "--setenv", "PATH", "/usr/bin"]
    starter = modules / pattern.replace("*", "inside")
    starter.parent.mkdir(parents=True)
    starter.write_text(f'#!/bin/sh\nexec bwrap {shlex.join(map(str, files + place))} /opt/claude "$@"\n', "utf-8")
    starter.chmod(0o755)
    return str(modules)


def test_the_package_installs_reviews_learns_and_uninstalls(tmp_path, model_server, monkeypatch):
    root = tmp_path / "root"
    ready = os.environ.get("STUDIO_DEBIAN_ROOT")
    subprocess.run(
        ["cp", "-a", ready, root] if ready else ["debootstrap", "--variant=minbase", "bookworm", root], check=True
    )
    shutil.copy(max(DIST.glob("*.deb")), root / "tmp/studio.deb")
    for name in ("etc/hosts", "etc/resolv.conf"):
        shutil.copy(f"/{name}", root / name)
    (root / "root/.gitconfig").write_text(GIT_CONFIG, "utf-8")

    def inside(*command):
        keys = [f"{name}={os.environ[name]}" for name in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY")]
        plain = ("HOME=/root", "PATH=/usr/sbin:/usr/bin", "LANG=C.UTF-8", "DEBIAN_FRONTEND=noninteractive")
        return ["chroot", root, "/usr/bin/env", "-i", *plain, f"DISPLAY={desktop.display}", *keys, *command]

    with Desktop() as desktop, ExitStack() as cleanup:
        subprocess.run(["mount", "-t", "proc", "proc", root / "proc"], check=True)
        cleanup.callback(subprocess.run, ["umount", "-l", root / "proc"], check=True)
        subprocess.run(inside("apt-get", "update", "-qq"), check=True)
        subprocess.run(
            inside("apt-get", "install", "-y", "-qq", "--no-install-recommends", "/tmp/studio.deb"), check=True
        )
        assert list(root.glob("usr/bin/python*")) == []
        assert (root / "usr/share/applications/knowledge-studio.desktop").is_file()
        check_licences(root / "opt/knowledge-studio/_internal/licences")

        with desktop.running(inside("knowledge-studio")) as window:
            sample = desktop.approve_first_change(window, lambda: Folder(next((root / "root").rglob(".git")).parent))
        assert "Reviewed-by: Test Curator" in sample.git("log", "-1")

        def studio(*arguments):
            where = f"/{sample.path.relative_to(root)}"
            return json.loads(subprocess.check_output(inside("knowledge-studio", *arguments, "-C", where, "--json")))

        sample.write({".git/hooks/pre-commit": HOOK})
        (sample.path / ".git/hooks/pre-commit").chmod(0o755)
        for provider in ("openai", "anthropic"):
            model_server.reply(lessons(add("civil", f"A lesson through {provider}.")))
            (filed,) = studio("learn", "--agent", "Site Clerk", "--feedback", "Wrong.", *model_server.options(provider))
            studio("approve", filed["id"])
            assert f"A lesson through {provider}." in sample.git("show")
        assert "/opt/knowledge-studio" not in (root / "root/hook-environment").read_text("utf-8")
        assert studio("check")

        (root / root.relative_to("/")).parent.mkdir(parents=True)
        (root / root.relative_to("/")).symlink_to("/")  # So that a path is the same inside and outside.
        project = use_commands(inside("knowledge-studio"), root / "root", model_server)
        if os.environ.get("STUDIO_REAL_AGENTS"):
            monkeypatch.setenv("STUDIO_REAL_AGENTS", claude_inside(root, project.path, tmp_path / "agents"))
            lesson = {"text": "Export the ledger nightly.", "reason": "It drifted.", "agent": "billing"}
            calls = {"recall": {"task": TASK}, "propose_lesson": lesson}
            calls = [(f"mcp__knowledge-studio__{name}", arguments) for name, arguments in calls.items()]
            allowed = ["--allowedTools", "mcp__knowledge-studio"]
            hooked, recalled, _ = sent_while("claude", project.path, root / "root", TASK, calls, allowed)
            assert (hooked.count(LESSON), recalled.count(LESSON)) == (1, 2)
            inbox = subprocess.check_output(inside("knowledge-studio", "inbox", "--json", "-C", project.path))
            assert lesson["text"].encode() in inbox

        subprocess.run(inside("apt-get", "purge", "-y", "-qq", "knowledge-studio"), check=True)
        assert not (root / "opt/knowledge-studio").exists()
        assert sample.git("fsck", "--no-dangling") == ""
