"""Drive real runs with a scripted model."""

import json
import time

import psutil
from slideproof.base.wire import Reply, ToolCall
from slideproof.harness import ModelOptions, RunOptions, run_agent


def calling(*calls):
    """A model that makes these (name, arguments) calls, one a turn, and keeps what it got back in `.results`."""

    def script(request):
        script.results = [message for message in request.messages if message.role == "tool"] or script.results
        script.requests.append(request)
        turn = sum(bool(message.calls) for message in request.messages)
        return Reply(calls=(ToolCall.of(*calls[turn]),)) if request.tools and turn < len(calls) else "Done."

    script.results, script.requests = [], []
    return script


def scripted_run(folder, script, runtime="builtin", **options):
    return run_agent(RunOptions(runtime, output=folder, model=ModelOptions(script=script), report=False, **options))


def fake_kimi(folder, body):
    """A shell script that stands in for the CLI. Returns the variables that put it first."""
    folder.mkdir(exist_ok=True)
    (folder / "kimi").write_text(f'#!/bin/sh\n[ "$1" = --version ] && echo 0.0 && exit\n{body}\n')
    (folder / "kimi").chmod(0o755)
    return {"PATH": f"{folder}:/usr/bin:/bin", "SLIDEPROOF_CACHE": str(folder / "cache")}


def record_of(run):
    return json.loads((run / "run.json").read_text())


def kept_bytes(run):
    return b"".join(path.read_bytes() for path in run.rglob("*") if path.is_file())


def sleepers(seconds):
    """Running `sleep SECONDS` processes. Each test sleeps for a number of its own."""
    return [p for p in psutil.process_iter(["cmdline"]) if p.info["cmdline"] == ["sleep", str(seconds)]]


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
