import ast
from pathlib import Path

import studio


def test_nothing_outside_repository_reaches_for_its_git():
    """Import-linter holds who imports the runner. It cannot see `repository.git`, which needs no import."""
    root = Path(studio.__file__).parent
    reaching = [
        f"{file.relative_to(root)}:{node.lineno}"
        for file in root.rglob("*.py")
        if file.parent != root / "repository" and ".git" in (source := file.read_text(encoding="utf-8"))
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.Attribute) and node.attr == "git"
    ]
    assert reaching == []
