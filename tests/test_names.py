import ast
from collections import defaultdict
from pathlib import Path

import studio

SOURCE = Path(studio.__file__).parent
PUBLIC = {("api.py", "Entry"), ("api.py", "Prompt")}  # The API's own views of two classes of the same names.


def test_no_two_classes_share_a_name():
    homes = defaultdict(list)
    for file in SOURCE.rglob("*.py"):
        path = file.relative_to(SOURCE).as_posix()
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.ClassDef) and (path, node.name) not in PUBLIC:
                homes[node.name].append(path)
    assert "Shell" in homes
    assert {name: paths for name, paths in homes.items() if len(paths) > 1} == {}
