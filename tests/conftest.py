"""Every test gets a temporary HOME and an environment with no real key in it."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings
from slideproof.base.programs import installed, programs_dir

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")

INSTALLED = programs_dir()
KEPT = ("PATH", "LANG", "CI", "SLIDEPROOF_CORPUS", "SLIDEPROOF_OFFICIAL_REPO")


@pytest.fixture(scope="session", autouse=True)
def clean_environment(tmp_path_factory):
    """The cache is new, but for the programs that `slideproof setup` installed."""
    home = tmp_path_factory.mktemp("home")
    (home / "cache").mkdir()
    if INSTALLED.is_dir():
        (home / "cache/programs").symlink_to(INSTALLED)
    kept = {name: value for name, value in os.environ.items() if name in KEPT or name.startswith("PYTEST")}
    os.environ.clear()
    os.environ.update(kept, HOME=str(home), SLIDEPROOF_CACHE=str(home / "cache"))


@pytest.fixture(scope="session")
def corpus():
    """Other people's papers, decks and runs, which are not part of the project."""
    if not os.environ.get("SLIDEPROOF_CORPUS"):
        pytest.skip("optional: SLIDEPROOF_CORPUS is not set")
    return Path(os.environ["SLIDEPROOF_CORPUS"]).resolve()


@pytest.fixture(scope="session")
def official_repo():
    if not os.environ.get("SLIDEPROOF_OFFICIAL_REPO"):
        pytest.skip("optional: SLIDEPROOF_OFFICIAL_REPO is not set")
    return Path(os.environ["SLIDEPROOF_OFFICIAL_REPO"]).resolve()


@pytest.fixture(scope="session")
def need():
    """`need("kimi", "soffice")` skips the test, or fails it under CI, unless those programs are here."""

    def check(*programs):
        for program in programs:
            if not (shutil.which(program) or installed(program)):
                pytest.skip(f"{program} is not installed")

    return check


@pytest.fixture
def cli(tmp_path):
    """Run `slideproof` as a user would, in an empty folder. No command may end in a traceback."""

    def call(*args, env=None, **options):
        command = [sys.executable, "-m", "slideproof.cli", *map(str, args)]
        options = {"cwd": tmp_path, "timeout": 600, **options}
        done = subprocess.run(command, env={**os.environ, **(env or {})}, capture_output=True, text=True, **options)
        assert "Traceback" not in done.stderr, done.stderr
        return done

    return call


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """Under CI a skipped test fails, unless it only lacks data that the project may not ship."""
    report = yield
    skipped = report.skipped and not hasattr(report, "wasxfail")
    if skipped and os.environ.get("CI") and "optional:" not in str(report.longrepr):
        report.outcome = "failed"
        report.longrepr = f"skipped under CI: {report.longrepr[-1]}"
    return report
