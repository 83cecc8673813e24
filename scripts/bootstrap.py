"""Set up `.venv` from a lock file, once, then become a command in it. Needs only the standard library.

bootstrap.py base|dev [PYTHON ARGUMENTS...]
"""

import fcntl
import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / "bin/python"


def stamp(lock: str) -> Path:
    """Names a finished install of this lock file for this checkout."""
    inputs = [ROOT / "requirements" / f"{lock}.txt", ROOT / "pyproject.toml"]
    digest = hashlib.sha256(os.fsencode(ROOT) + b"".join(path.read_bytes() for path in inputs))
    return VENV / f"installed-{digest.hexdigest()[:16]}"


def install(lock: str) -> None:
    VENV.mkdir(exist_ok=True)
    with (VENV / "install.lock").open("w") as guard:
        fcntl.flock(guard, fcntl.LOCK_EX)
        if stamp(lock).exists() and PYTHON.exists():
            return
        print("Setting up .venv. This happens once.", file=sys.stderr)
        pip = [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--no-deps"]
        steps = [
            [*pip, "--require-hashes", "-r", ROOT / "requirements" / f"{lock}.txt"],
            [*pip, "--no-build-isolation", "--editable", ROOT],
            [PYTHON, "-m", "compileall", "-q", *(path.parent for path in ROOT.glob("*/__init__.py"))],
        ]
        if not (PYTHON.exists() and (VENV / "pyvenv.cfg").exists()):  # new, half made, or its Python is gone
            for left in VENV.glob("installed-*"):
                left.unlink()
            shutil.rmtree(VENV / "bin", ignore_errors=True)
            steps.insert(0, [sys.executable, "-m", "venv", VENV])
        elif not (VENV / "bin/pip").exists():  # as uv makes it, perhaps with another Python than this one
            steps.insert(0, [PYTHON, "-m", "ensurepip", "--default-pip"])
        for step in steps:
            if subprocess.run(step, stdout=sys.stderr).returncode:
                sys.exit("slideproof: setting up .venv failed. The cause is above; run the command again to go on.")
        stamp("base").touch()  # the dev lock holds the base lock
        stamp(lock).touch()


def main() -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("slideproof needs Python 3.11 or later. Name one with PYTHON=python3.12.")
    lock, *arguments = sys.argv[1:]
    try:
        if not (stamp(lock).exists() and PYTHON.exists()):
            install(lock)
    except OSError as error:
        sys.exit(f"slideproof: cannot set up {VENV}: {error.strerror}")
    except KeyboardInterrupt:
        sys.exit(130)
    if arguments:
        os.execv(PYTHON, [str(PYTHON), *arguments])


if __name__ == "__main__":
    main()
