"""One run: protocol -> pins -> workspace -> runtime -> stream -> verdict -> seal -> report."""

import shlex
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from ..base import process
from ..base.errors import InputError
from ..base.files import held, remove_tree, scratch_folder, write_atomic
from ..validators.judge import finish_run, validate
from ..validators.kept import MANIFEST_FILE
from ..validators.protocol import Protocol
from ..validators.record import RECEIPT_FILE, RUN_FILE, RunRecord, read_record, write_record, write_struct
from ..validators.secrets import environment_keys, redact
from ..validators.verdict import Verdict
from . import models, records
from .folder import (
    fill_workspace,
    new_folder,
    refuse_existing,
    tidy_workspace,
)
from .gateway import Gateway
from .inputs import Inputs
from .models.scripted import Script
from .options import RunOptions
from .preflight import Plan, preflight
from .progress import Narrator, Progress, Watch
from .rehearsal import rehearsal, with_faults
from .runtimes import RUNTIMES, Session
from .skills import hash_skill
from .stage import GATEWAY_PORT, Stage
from .supervise import Supervisor

_SEALING = "Sealing the run first. Press Ctrl-C again to leave it unsealed."


@dataclass(frozen=True)
class RunResult:
    folder: Path
    record: RunRecord
    verdict: Verdict
    deck: Path | None
    report: Path | None


def run_agent(options: RunOptions | None = None, watch: Watch = lambda _: None) -> RunResult:
    """Make one recorded, judged and sealed run.

    Unusable input, a missing program and a refused key raise a `SlideproofError` before any folder is made. Once the
    agent has started, a failure, a timeout or Ctrl-C gives a result like any other: see `record.stop`.
    """
    options = options or RunOptions()
    plan = preflight(options)
    existed = bool(options.output and options.output.exists())
    folder = new_folder(options.output, options.runtime)
    with held(folder), ExitStack() as winding_up:
        refuse_existing(folder)
        for remark in plan.remarks():
            watch(Progress(remark))
        with _recoverable(folder, keep_empty=existed):
            record = _perform(folder, plan, watch, winding_up)
            verdict = _finish(folder, plan.access.secrets, plan.inputs.rules, options.sign)
        deck = folder / "workspace" / plan.inputs.protocol.fill("$deck")
        if options.deck and deck.is_file():
            deck = _hand_over(deck, options.deck, watch)
        report = _report(folder, verdict) if options.report else None
    return RunResult(folder, record, verdict, deck if deck.is_file() else None, report)


def resume_validation(folder: Path, protocol: Protocol | None = None, sign: Path | None = None) -> Verdict:
    """Judge and seal, marked as late, a run that was killed before its verdict. Any other is only judged."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a run folder")
    with held(folder):
        ours = (folder / RUN_FILE).exists()
        if (folder / MANIFEST_FILE).exists() or (not ours and (folder / "comparison.json").exists()):
            return validate(folder, protocol)
        if not ours:
            return finish_run(folder, protocol=protocol, sign=sign, late=True)
        if (record := read_record(folder)).stop == "running":
            record.stop, record.cause, record.message = "killed", "harness", "slideproof was killed while the agent ran"
            write_record(folder, record)
        verdict = _finish(folder, list(environment_keys()), protocol, sign, late=True)
    _report(folder, verdict)
    return verdict


@contextmanager
def _recoverable(folder: Path, keep_empty: bool) -> Iterator[None]:
    """A run that breaks off before its agent starts leaves nothing in the way. A later one says how to seal it."""
    try:
        yield
    except BaseException as error:
        if any(folder.glob("*_stream.jsonl")):
            error.add_note(f"To seal what there is: slideproof run --resume-validation -o {shlex.quote(str(folder))}")
        else:
            with suppress(OSError):
                for path in folder.iterdir():
                    remove_tree(path) if path.is_dir() else path.unlink()
                if not keep_empty:
                    folder.rmdir()
        raise


def _hand_over(deck: Path, target: Path, watch: Watch) -> Path:
    """Where the user finds the deck: at `target`, unless that was taken or spoiled during the run."""
    try:
        if target.exists():
            raise FileExistsError(0, "it appeared during the run, and is never overwritten")
        write_atomic(target, deck.read_bytes())
    except OSError as error:
        watch(Progress(f"The deck stays in the run. Cannot write {target}: {error.strerror}"))
        return deck
    return target.resolve()


def _perform(folder: Path, plan: Plan, watch: Watch, winding_up: ExitStack) -> RunRecord:
    """Run the agent and record how it ended. From its end until `winding_up` closes, a first Ctrl-C waits."""
    options, inputs, access = plan.options, plan.inputs, plan.access
    runtime, limits, usual = RUNTIMES[options.runtime], options.limits, inputs.protocol.limits
    started = time.monotonic()
    fill_workspace(folder / "workspace", inputs.files)
    with ExitStack() as stack:
        scratch = stack.enter_context(scratch_folder())
        stage = Stage(scratch, folder / "workspace", runtime, inputs.skill, plan.sandboxed)
        if not (endpoint := access.endpoint):
            recording = options.model.recording
            server = stack.enter_context(models.ScriptedServer(_scripted_model(options, inputs, stage)))
            endpoint = server.endpoint(access.model, recording.wire if recording else runtime.wires[0])
        deadline, idle = limits.deadline or usual.deadline_seconds, limits.idle or usual.idle_seconds
        gateway = stack.enter_context(Gateway(endpoint, folder, plan.budget, stage.socket, timeout=max(600, idle)))
        session = Session(
            prompt=inputs.prompt,
            workspace=stage.workspace,
            skill=next(iter(stage.skill_dirs), None),
            model=endpoint.model,
            provider=endpoint.provider,
            wire=endpoint.wire,
            base_url=gateway.base_url(GATEWAY_PORT if plan.sandboxed and not options.allow_network else None),
            token=gateway.token,
            login=access.login,
            max_turns=limits.max_turns or usual.max_turns,
            max_cost=(limits.max_cost or usual.max_cost_usd) if access.endpoint else None,
            tools=options.task.tools,
            outputs=inputs.outputs,
        )
        launch = runtime.launch(session)
        env = stage.prepare(launch)
        record, receipt = records.begin(folder, options, inputs, access, stage, launch)
        narrator = Narrator(watch, inputs.skill, lambda: gateway.usage.tokens)
        supervisor = Supervisor(folder, options.runtime, gateway, deadline, idle, narrator)
        ending = supervisor.run(stage.confine(launch.command, options.allow_network), env, folder / "workspace")
        winding_up.enter_context(process.patient(lambda: watch(Progress(_SEALING))))
        if not (version := narrator.version) and runtime.program and ending.stop != "interrupted":
            version = process.run(stage.confine([runtime.program, "--version"]), env=env, timeout=10).text.strip()[:40]
        records.keep_own_record(folder, stage)
        if stage.skill and receipt:
            receipt.files_after = hash_skill(stage.skill.folder)
            write_struct(folder / RECEIPT_FILE, receipt)
    record.runtime_version, record.seconds = version, round(time.monotonic() - started, 3)
    records.end(folder, record, ending, gateway, min(deadline, idle))
    return record


def _scripted_model(options: RunOptions, inputs: Inputs, stage: Stage) -> Script:
    if options.model.recording:
        return options.model.recording.player(stage.workspace, stage.skill_dirs)
    skill_dir = next(iter(stage.skill_dirs), None)
    script = options.model.script or rehearsal(options.runtime, inputs, options.brief, stage.workspace, skill_dir)
    return with_faults(script, options.model.fault_rate, seed=str(options.output))


def _finish(folder: Path, secrets: list[str], rules: Protocol | None, sign: Path | None, late: bool = False) -> Verdict:
    tidy_workspace(folder / "workspace")
    redact(folder, secrets)
    return finish_run(folder, protocol=rules, secrets=secrets, sign=sign, late=late)


def _report(folder: Path, verdict: Verdict) -> Path:
    from ..validators.report import write_report

    return write_report(folder, verdict=verdict)
