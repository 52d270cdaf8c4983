import ast
import re
from pathlib import Path

import studio

ESCAPES_AND_SETS = re.compile(r"\\.|\[(?:\\.|[^\]\\])+\]")


def possessive_groups(pattern):
    bare, starts = ESCAPES_AND_SETS.sub("x", pattern), []
    for sign in re.finditer(r"\(|\)([*+?]\+)?", bare):
        if sign[0] == "(":
            starts.append(sign.start())
        elif starts:
            group = bare[starts.pop() : sign.end()]
            yield from [group] * bool(sign[1])


def test_a_group_that_repeats_possessively_is_atomic():
    """Before Python 3.11.5, as on Debian 12, `(?:ab)++` ends where its failed last try stopped. `(?>ab)++` does not."""
    groups = [
        (file.name, group)
        for file in Path(studio.__file__).parent.rglob("*.py")
        for node in ast.walk(ast.parse(file.read_bytes()))
        if isinstance(node, ast.Constant) and isinstance(node.value, str)
        for group in possessive_groups(node.value)
    ]
    assert groups
    assert [(name, group) for name, group in groups if not group.startswith("(?>")] == []
