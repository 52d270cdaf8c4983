"""A repository that has every loading rule of Claude Code, Codex and Gemini CLI. Each file has words of its own."""

import re


def header(**fields):
    return "---\n" + "".join(f"{key.replace('_', '-')}: {value}\n" for key, value in fields.items()) + "---\n"


def marker(path):
    return "mark" + re.sub(r"\W", "", path).lower() + "end"


def marked(files):
    return {path: f"{text}\n{marker(path)}\n" for path, text in files.items()}


def _skills(folder):
    kind = folder.strip(".")
    headers = {
        "plain": {"name": f"{kind}-plain", "description": "A"},
        "noname": {"description": "B"},
        "renamed": {"name": f"{kind}-other", "description": "C"},
        "nodescription": {"name": f"{kind}-nodescription"},
        "notyaml": {"name": f"{kind}-notyaml", "description": "D: a: b"},
        "manual": {"name": f"{kind}-manual", "description": "E", "disable_model_invocation": "true"},
        "scoped": {"name": f"{kind}-scoped", "description": "F", "paths": '"**/*.py"'},
        "group/deep": {"name": f"{kind}-deep", "description": "G"},
    }
    for name, fields in headers.items():
        if "description" in fields:
            fields["description"] += f" {kind} {name}"
    return {f"{folder}/skills/{name}/SKILL.md": header(**fields) for name, fields in headers.items()}


_IMPORTS = "@d/a1.md `@d/code.md` (@d/bracket.md) me@d/mail.md @d/stop.md. @d/part.md#top **@d/bold.md** @d/plain.txt\n"
_FENCED = "\n```\n@d/fenced.md\n```\n"
TOUCHED = "app/src/main.py"
EVERY_RULE = marked(
    {
        "CLAUDE.md": f"{_IMPORTS}{_FENCED}\n<!-- for people @d/comment.md -->\n",
        "GEMINI.md": _IMPORTS + _FENCED,
        "AGENTS.md": "",
        **{f"d/a{n}.md": f"@a{n + 1}.md\n" for n in range(1, 8)},
        **{
            f"d/{name}.md": ""
            for name in ["code", "bracket", "mail", "stop", "part", "bold", "fenced", "comment", "up", "ruled"]
        },
        **dict.fromkeys(["d/plain.txt", ".claude/CLAUDE.md", "CLAUDE.local.md", ".claude/rules/deep/b.md"], ""),
        ".claude/rules/a.md": "@../../d/ruled.md\n",
        ".claude/rules/python.md": header(paths='\n  - "**/*.py"'),
        ".claude/rules/bare.md": header(paths="*.py"),
        ".claude/rules/script.md": header(paths='["**/*.ts"]'),
        ".claude/rules/braces.md": header(paths='"app/**/*.{py,js}, x/*"'),
        ".claude/rules/globs.md": header(globs='"*.ts"'),
        ".claude/rules/all.md": header(paths='"**"'),
        "app/CLAUDE.md": "@../d/up.md\n",
        "app/.claude/rules/near.md": header(paths="src/*.py"),
        **dict.fromkeys(["app/AGENTS.md", "app/AGENTS.override.md", "app/GEMINI.md", "app/.claude/rules/n.md"], ""),
        **dict.fromkeys(["app/src/AGENTS.md", "app/src/GEMINI.md", "other/CLAUDE.md", "other/GEMINI.md", TOUCHED], ""),
        ".claude/agents/pilot.md": header(name="pilot", description="Plans crossings"),
        ".claude/agents/crew/cook.md": header(name="cook", description="Cooks meals"),
        ".claude/agents/nameless.md": header(description="Has no name"),
        ".claude/agents/mute.md": header(name="mute"),
        ".agents/skills/plain/AGENTS.md": "",
        ".claude/commands/ship.md": header(description="Ships it"),
        "app/.claude/skills/near/SKILL.md": header(name="near", description="Near for Claude"),
        "app/.agents/skills/close/SKILL.md": header(name="close", description="Near for the others"),
        **_skills(".claude"),
        **_skills(".agents"),
    }
)
NO_CLAUDE_FILE = marked(
    {
        "AGENTS.md": "@a.md\n" + "Filler to reach the limit.\n" * 1000,
        "app/AGENTS.md": "Early words of the app.\n" + "More filler to pass it.\n" * 400,
        ".gemini/settings.json": "",
        **dict.fromkeys(
            [
                "a.md",
                ".agents/skills/a/AGENTS.md",
                ".claude/rules/r.md",
                "app/src/CLAUDE.md",
                "app/src/AGENTS.md",
                TOUCHED,
            ],
            "",
        ),
    }
) | {".gemini/settings.json": '{"context": {"fileName": ["AGENTS.md"]}}'}
