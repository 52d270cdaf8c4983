import os
import stat
import sys

import pytest

from studio.storage import write_atomically


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no permission bits.")
def test_the_new_bytes_of_a_private_file_are_never_open_to_others(tmp_path, monkeypatch):
    settings, modes = tmp_path / "settings.json", []
    settings.write_bytes(b"{}")
    settings.chmod(0o600)
    monkeypatch.setattr(os, "fsync", lambda file: modes.append(stat.S_IMODE(os.fstat(file).st_mode)))
    write_atomically(settings, b'{"key": "private"}')
    assert modes == [0o600]
    assert stat.S_IMODE(settings.stat().st_mode) == 0o600
