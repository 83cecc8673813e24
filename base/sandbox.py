"""Confine a command with bubblewrap: it sees the system's programs, this Python, and the folders that it is given."""

import functools
import os
import shutil
import site
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from .files import PRODUCT_ROOT
from .process import Command, run

_SYSTEM = (
    "/usr /bin /sbin /lib /lib32 /lib64 /nix/store /sys/devices/system/cpu /var/cache/fontconfig /var/lib/libreoffice"
)
# Settings that programs need. The rest of /etc may hold secrets.
_SETTINGS = """alternatives ca-certificates chromium chromium.d fonts group hosts ld.so.cache ld.so.conf ld.so.conf.d
    libreoffice localtime mime.types nsswitch.conf os-release passwd pki/ca-trust pki/tls/certs resolv.conf ssl/certs
    ssl/openssl.cnf"""
# A checkout also holds runs and `.env`, so the product is shown package by package.
_PACKAGES = ("base", "cli", "documents", "harness", "validators")
_HIDDEN_PACKAGES = ("experiments", "skills")
PYTHON = os.path.normpath(sys.executable)  # a ".." in it would pass through a folder that is not shown
_SOCKET = "/run/bridge.sock"


@dataclass(frozen=True)
class Sandbox:
    """`writable` and `readable` map a path inside to a path outside. /tmp is private and empty."""

    cwd: str
    writable: Mapping[str, Path] = field(default_factory=dict)
    readable: Mapping[str, Path] = field(default_factory=dict)
    network: bool = False
    bridge: tuple[int, Path] | None = None
    """A loopback port inside, and the Unix socket outside that it leads to."""

    def wrap(self, command: Command) -> list[str]:
        words: list[str | Path] = [shutil.which("bwrap") or "bwrap", "--unshare-all", "--cap-drop", "ALL"]
        words += ["--die-with-parent"]  # the parent is the starting thread, which must outlive the command
        words += ["--share-net"] if self.network else []
        words += ["--hostname", "sandbox", "--dev", "/dev", "--proc", "/proc", "--tmpfs", "/tmp"]
        for path in _shared_paths():
            words += ["--ro-bind-try", path, path]
        for name in _HIDDEN_PACKAGES:
            words += ["--tmpfs", PRODUCT_ROOT / name, "--remount-ro", PRODUCT_ROOT / name]
        for flag, mounts in (("--bind", self.writable), ("--ro-bind", self.readable)):
            for inner, outer in mounts.items():
                words += [flag, outer.absolute(), inner]
        if self.bridge:
            port, socket = self.bridge
            words += ["--ro-bind", socket, _SOCKET]
            command = [PYTHON, "-I", "-S", Path(__file__).with_name("bridge.py"), str(port), _SOCKET, *command]
        return [*map(str, [*words, "--remount-ro", "/", "--chdir", self.cwd, "--", *command])]


def _shared_paths() -> list[Path]:
    prefixes = {sys.prefix, sys.base_prefix, str(Path(PYTHON).resolve().parent.parent)}
    python = [
        Path(os.path.normpath(prefix), part)
        for prefix in sorted(prefixes)
        for part in ("bin", "lib", "lib64", "pyvenv.cfg")
    ]
    python += [Path(site.getusersitepackages())] if site.ENABLE_USER_SITE else []
    if Path(PYTHON).is_symlink():  # the link may pass through a folder that is itself a link
        python.append(Path(PYTHON).parent / Path(PYTHON).readlink())
    paths = [*map(Path, _SYSTEM.split()), *(Path("/etc", name) for name in _SETTINGS.split()), *python]
    paths += [PRODUCT_ROOT / name for name in _PACKAGES]
    return [path for path in dict.fromkeys(paths) if not any(parent in paths for parent in path.parents)]


@functools.cache
def sandbox_problem() -> str | None:
    """Why no sandbox can be had here, or None if one can."""
    if sys.platform != "linux":
        return "the sandbox needs Linux"
    if not shutil.which("bwrap"):
        return "bubblewrap is not installed (Debian and Ubuntu: apt install bubblewrap)"
    trial = run(Sandbox(cwd="/").wrap([PYTHON, "-I", "-S", "-c", ""]), env={}, timeout=20)
    return None if trial.ok else f"bubblewrap cannot start here: {trial.complaint}"
