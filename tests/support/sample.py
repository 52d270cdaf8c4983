"""The sample workspace, built once for a run and copied for each test."""

import shutil

import pytest

from tests.support.workspaces import Folder


@pytest.fixture(scope="session")
def built_samples():
    return []


@pytest.fixture
def sample(built_samples, tmp_path_factory, tmp_path, isolated_user):
    """A `Folder` holding the sample, with its history and pending proposals."""
    from studio.sample import write_sample

    # Built here, not in the session fixture, so that the user's git configuration is already shut out.
    if not built_samples:
        built_samples.append(write_sample(tmp_path_factory.mktemp("sample")))
    folder = Folder(shutil.copytree(built_samples[0], tmp_path / "sample-workspace", symlinks=True))
    folder.git("update-index", "--refresh")
    return folder
