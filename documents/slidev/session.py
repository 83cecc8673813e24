"""The process that holds Slidev and Chromium, in a sandbox with no keys, no network and none of the user's files."""

import json
import os
import select
import shutil
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from ...base.errors import InputError, SetupError, SlideproofError
from ...base.files import scratch_folder
from ...base.process import PIPE, Child, bare_environment
from ...base.programs import find_chromium, installed
from ...base.sandbox import Sandbox, sandbox_problem
from .project import Project

START_SECONDS = 600
_LONGEST_REPLY = 256 * 2**20


class RendererStopped(SlideproofError):
    """Slidev or Chromium failed, or gave no answer in time."""


def slidev_programs(sandbox: bool) -> tuple[Path, Path]:
    """The folder of the pinned Slidev, and the browser. A `SetupError` says what keeps them from running."""
    slidev, browser = installed("slidev"), find_chromium()
    if not slidev or not browser:
        raise SetupError(f"{'Chromium' if slidev else 'Slidev'} is not installed. Run: slideproof setup slidev")
    if sandbox and (problem := sandbox_problem()):
        raise SetupError(f"slides are code, and {problem}. To render them unconfined, pass --no-sandbox.")
    return slidev, browser


class Session:
    """One run of driver.mjs."""

    def __init__(self, sandbox: bool) -> None:
        slidev, browser = slidev_programs(sandbox)
        with ExitStack() as held:
            self._stage = stage = held.enter_context(scratch_folder())
            for name in ("driver.mjs", "page.js"):
                shutil.copyfile(Path(__file__).with_name(name), stage / name)
            (stage / "node_modules").symlink_to(slidev / "node_modules")
            scratch = Path("/tmp/scratch") if sandbox else stage / "scratch"
            command = [slidev / "bin/node", stage / "driver.mjs", browser, str(START_SECONDS)]
            if sandbox:
                shown = {str(folder): folder for folder in (stage, slidev, browser.parent)}
                command = Sandbox(cwd="/tmp", readable=shown).wrap(command)
            env = {**bare_environment(scratch), "TMPDIR": str(scratch), "NO_COLOR": "1"}
            self._log = held.enter_context(tempfile.TemporaryFile())
            child = Child(command, env=env, cwd=stage, stdin=PIPE, stdout=PIPE, stderr=self._log)
            self._process = held.enter_context(child).process
            self.close = held.pop_all().close
        self._staged, self._log_start = "", 0

    def load(self, project: Project) -> dict[str, Any]:
        if self._staged != (fingerprint := project.fingerprint):
            folder = self._stage / "deck"
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            for name, data in project.assets.items():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_bytes(data)
            self._staged = fingerprint
        try:
            return self.ask("load", START_SECONDS, source=project.source, assets=fingerprint, custom=project.has_code)
        except RendererStopped as error:
            reason = str(error).replace("cannot prompt for installation", "must be in node_modules beside the deck")
            raise InputError(f"Slidev cannot open the deck: {reason}") from error

    def ask(self, verb: str, seconds: float, **request: Any) -> dict[str, Any]:
        stdin, stdout = self._process.stdin, self._process.stdout
        assert stdin and stdout
        self._log_start = os.fstat(self._log.fileno()).st_size
        try:
            stdin.write(json.dumps({"verb": verb, **request}).encode() + b"\n")
            stdin.flush()
        except BrokenPipeError:
            raise RendererStopped(self._last_words()) from None
        line, deadline = bytearray(), time.monotonic() + seconds
        while not line.endswith(b"\n"):
            if not select.select([stdout], [], [], max(0, deadline - time.monotonic()))[0]:
                raise RendererStopped(f"no answer in {seconds:g} seconds")
            chunk = os.read(stdout.fileno(), 2**20)
            line += chunk
            if not chunk or len(line) > _LONGEST_REPLY:
                raise RendererStopped(self._last_words())
        reply = json.loads(line)
        if "failure" in reply:
            raise RendererStopped(reply["failure"][:600])
        return reply

    def _last_words(self) -> str:
        said = os.pread(self._log.fileno(), 2**20, self._log_start)
        return said.decode(errors="replace").strip()[-600:] or "the renderer ended"
