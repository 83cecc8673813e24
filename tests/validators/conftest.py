import shutil

import pytest
from slideproof.harness import RunOptions, run_agent


@pytest.fixture(scope="session")
def rehearsed(tmp_path_factory):
    """One real run of ours, which no test may change."""
    result = run_agent(RunOptions(output=tmp_path_factory.mktemp("rehearsed") / "run", report=False))
    assert result.verdict.passed, result.verdict.failures
    return result.folder


@pytest.fixture
def run(rehearsed, tmp_path):
    return shutil.copytree(rehearsed, tmp_path / "runs" / "a run é")
