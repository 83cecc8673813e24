import pytest
from support.artifacts import Workspace


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path / "run")
