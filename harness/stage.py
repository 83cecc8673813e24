"""What the agent can see and run: its folders, its programs and its environment, in a sandbox or not."""

import shlex
import shutil
import site
from pathlib import Path

from ..base.errors import SetupError, setup_command
from ..base.process import bare_environment
from ..base.programs import find_chromium, installed
from ..base.sandbox import PYTHON, Sandbox
from .runtimes import Launch, Runtime
from .skills import Skill, copy_skill

GATEWAY_PORT = 8477  # inside the sandbox, which has a network of its own
_SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin"


class Stage:
    """`scratch` holds all that is not evidence. Its path must be short, as sockets are made below it."""

    def __init__(self, scratch: Path, workspace: Path, runtime: Runtime, skill: Skill | None, sandboxed: bool) -> None:
        self.runtime, self.sandboxed = runtime, sandboxed
        self.home, self.socket = scratch / "home", scratch / "gateway.sock"
        self.skill = copy_skill(skill, scratch / "skills") if skill else None
        self._bin, self._tmp = scratch / "bin", scratch / "tmp"
        self._writable = {"/workspace": workspace, "/home/agent": self.home}
        self._readable = {"/agent/bin": self._bin}
        if self.skill:
            self._readable[f"/skills/{self.skill.name}"] = self.skill.folder
        for folder in (self.home, self._bin, self._tmp):
            folder.mkdir()
        self.workspace = self._seen(workspace)
        self.skill_dirs = [self._seen(self.skill.folder)] if self.skill else []
        if runtime.skills_folder:
            (workspace / runtime.skills_folder).mkdir(parents=True)
            if self.skill:
                (workspace / runtime.skills_folder / self.skill.name).symlink_to(self.skill_dirs[0])
                self.skill_dirs.append(f"{self.workspace}/{runtime.skills_folder}/{self.skill.name}")
            if not sandboxed:
                _hide_enclosing_repository(workspace)

    def prepare(self, launch: Launch) -> dict[str, str]:
        """Put the launch's files and the programs in place, and return the agent's whole environment."""
        for name, text in launch.home_files.items():
            (self.home / name).parent.mkdir(parents=True, exist_ok=True)
            (self.home / name).write_text(text, encoding="utf-8")
        env = bare_environment(self._seen(self.home), self._bin) | self._offer_programs() | dict(launch.env)
        env |= {"TMPDIR": str(self._tmp), "PYTHONDONTWRITEBYTECODE": "1"}
        return env | {"TMPDIR": "/tmp", "PATH": f"{self._seen(self._bin)}:{_SYSTEM_PATH}"} if self.sandboxed else env

    def confine(self, command: list[str], network: bool = False) -> list[str]:
        bridge = None if network else (GATEWAY_PORT, self.socket)
        sandbox = Sandbox(self.workspace, self._writable, self._readable, network, bridge)
        return sandbox.wrap(command) if self.sandboxed else command

    def _seen(self, path: Path) -> str:
        mounts = {outer: inner for inner, outer in (self._writable | self._readable).items()}
        return mounts[path] if self.sandboxed else str(path)

    def _offer_programs(self) -> dict[str, str]:
        """Fill the first folder on the agent's PATH, and return the variables that those programs need."""
        env = {"PYTHONUSERBASE": site.getuserbase()} if site.ENABLE_USER_SITE else {}
        for name in ("python", "python3"):  # a link would lose the virtual environment
            (self._bin / name).write_text(f'#!/bin/sh\nexec {shlex.quote(PYTHON)} "$@"\n', encoding="utf-8")
            (self._bin / name).chmod(0o755)
        programs = {name: shutil.which(name) for name in ("node", "soffice", "pdftoppm")}
        packages = installed("pptx-skill")
        if pinned := (self.runtime.program and installed(self.runtime.program)) or packages:
            programs["node"] = str(pinned / "bin/node")
        if self.runtime.program:
            programs[self.runtime.program] = str(self.runtime.locate())
        for name, found in programs.items():
            if found:
                (self._bin / name).symlink_to(self._show(Path(found).resolve()))
        if packages:
            env["NODE_PATH"] = f"{self._show(packages / 'launch')}:{self._show(packages / 'node_modules')}"
        if browser := find_chromium():
            self._show(browser.parent if browser.name == "chrome-headless-shell" else browser)
            env["SLIDEPROOF_CHROMIUM"] = str(browser)
        return env

    def _show(self, program: Path) -> Path:
        """Let the sandbox see a program and the package that it belongs to, but nothing that lies beside them."""
        parts = program.parts
        if "node_modules" in parts:
            parts = parts[: parts.index("node_modules") + 1]
        elif parts[1] == "opt":
            parts = parts[:3]
        if parts[1] != "usr":
            self._readable[str(Path(*parts))] = Path(*parts)
        return program


def check_skill_programs(skill: Skill | None) -> None:
    """The official skill's scripts need these, and an agent with no network cannot get them."""
    if not (skill and skill.uses_html2pptx):
        return
    if not (installed("pptx-skill") and find_chromium()):
        raise SetupError(
            f"the {skill.name} skill's Node packages or browser are missing. Run: {setup_command('pptx-skill')}"
        )
    if missing := [name for name in ("soffice", "pdftoppm") if not shutil.which(name)]:
        raise SetupError(
            f"the {skill.name} skill needs {' and '.join(missing)} on PATH. "
            "Debian and Ubuntu: apt install libreoffice-impress poppler-utils"
        )


def _hide_enclosing_repository(workspace: Path) -> None:
    """Both CLIs read instructions and skills up to the nearest repository's root, so make this one."""
    for name in ("objects", "refs"):
        (workspace / ".git" / name).mkdir(parents=True)
    (workspace / ".git/HEAD").write_text("ref: refs/heads/main\n", encoding="utf-8")
