"""Runs the command line in this process."""

import json as json_module
from types import SimpleNamespace

import pytest


@pytest.fixture
def cli(capsys):
    from studio.cli import main

    def run(folder, *arguments, json=True):
        capsys.readouterr()
        try:
            code = main([*map(str, arguments), "-C", str(getattr(folder, "path", folder)), *(["--json"] * json)])
        except SystemExit as usage:
            code = usage.code
        out, err = capsys.readouterr()
        return SimpleNamespace(code=code, out=out, err=err, data=json_module.loads(out) if json and out else None)

    return run
