"""Whole runs: wall times, the harness's own overhead, and how soon help and refusals come.

The official rehearsals need SLIDEPROOF_CORPUS and SLIDEPROOF_OFFICIAL_REPO.
"""

import os
import sys
import tempfile
from pathlib import Path

from slideproof.base.files import PRODUCT_ROOT
from slideproof.base.programs import installed
from slideproof.harness import ModelOptions, RunOptions, run_agent
from slideproof.harness.models import ScriptedServer
from timing import SLIDEPROOF, print_table, time_call, time_command


def main() -> None:
    runtimes = [name for name in ("kimi", "claude") if installed(name)]
    commands = {"`slideproof --help`": [*SLIDEPROOF, "--help"], "`scripts/run`": [PRODUCT_ROOT / "scripts/run"]}
    commands |= {
        f"`run --runtime {name} --rehearse`": [*SLIDEPROOF, "run", "--runtime", name, "--rehearse"] for name in runtimes
    }
    if (corpus := os.environ.get("SLIDEPROOF_CORPUS")) and (repository := os.environ.get("SLIDEPROOF_OFFICIAL_REPO")):
        paper = Path(corpus, "papers/attention-is-all-you-need.pdf").resolve()
        official = [sys.executable, PRODUCT_ROOT / "run_official_experiment.py", "--rehearse", "--paper", paper]
        for name in runtimes:
            commands[f"the official rehearsal, {name}"] = [*official, "--runtime", name, "--official-repo", repository]
    with tempfile.TemporaryDirectory() as scratch, ScriptedServer(lambda _: "Done.", key="the-right-key") as provider:
        os.chdir(scratch)
        bare = {name: os.environ[name] for name in ("PATH", "HOME", "SLIDEPROOF_CACHE") if name in os.environ}
        timings = {label: time_command(command, 3, env=bare) for label, command in commands.items()}
        for name in runtimes[-1:]:
            run = [*SLIDEPROOF, "run", "--runtime", name]
            wrong = bare | dict.fromkeys(("KIMI_API_KEY", "ANTHROPIC_API_KEY"), "a-wrong-key")
            timings["refusing a missing key"] = time_command(run, 3, env=bare)
            timings["refusing a wrong key"] = time_command([*run, "--base-url", provider.base_url], 3, env=wrong)
        rows = [(label, f"{timing.wall:.2f}", timing.code) for label, timing in timings.items()]
        print_table("Whole commands", ["command", "seconds", "exit code"], rows)

        def overhead(model: ModelOptions) -> str:
            """Everything but the agent's own process."""
            options, agent = RunOptions(model=model, report=False), []
            total = time_call(lambda: agent.append(run_agent(options).record.seconds), 5)
            return f"{total - sorted(agent)[2]:.2f}"

        idle = time_call(lambda: run_agent(RunOptions(model=ModelOptions(script=lambda _: "Done."), report=False)), 5)
        rows = [
            ("a whole run whose agent only says it is done, with its process, sandbox and gateway", f"{idle:.2f}"),
            ("checking the inputs, judging and sealing a passing run", overhead(ModelOptions(rehearse=True))),
        ]
        print_table("The harness's overhead, from Python", ["what", "seconds"], rows)


if __name__ == "__main__":
    main()
