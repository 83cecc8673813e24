"""The run ended well, and the agent took each of the protocol's steps, in order."""

import posixpath
from fnmatch import fnmatchcase

from msgspec.structs import replace

from ...base.errors import InputError
from ...base.files import read_json
from ..evidence import Evidence
from ..protocol import Step
from ..record import RECEIPT_FILE, RUN_FILE
from ..steps import Deed, History, follow
from ..steps.effects import Launch
from ..steps.looking import judge_look
from ..steps.witness import model_made
from ..steps.world import UNKNOWN
from ..verdict import GateResult, Pointer, failed, passed, unproven

_DONE = {
    "invoke": "the {skill} skill was invoked",
    "load": "SKILL.md was loaded whole",
    "read": "{file} was read whole",
    "run": "the pinned {file} ran",
    "look": "{file} reached the model",
}
_NOT_DONE = {
    "invoke": "no call invokes the {skill} skill",
    "load": "no call loads the {skill} skill's SKILL.md",
    "read": "no call reads the skill's {file}",
    "run": "no command runs the skill's {file}, directly or through a script that the agent wrote",
    "look": "no call shows the model {file}",
}
_BY_PROMPT = "the prompt's slash command, which the runtime lists, and the hash of SKILL.md as the agent then read it"
_ENDED_BY_SIGNAL = (130, 137, 143)


def run_succeeded(evidence: Evidence) -> GateResult:
    if missing := _no_stream(evidence):
        return missing
    history, stream, record = evidence.shared(follow), evidence.stream_name, evidence.record
    if record and record.stop != "completed":
        return failed(f"the run stopped early: {record.stop}. {record.message}".strip(), Pointer(RUN_FILE))
    if bad := history.malformed:
        return failed(f"line {bad.line} of the stream is malformed: {bad.reason}", Pointer(stream, bad.line))
    if history.end and not history.end.ok:
        return failed(f"the runtime reported an error: {history.end.text[:200]}", Pointer(stream, history.end.line))
    exit_file = f"{evidence.runtime}_exit.json"
    status = read_json(evidence.file(exit_file))
    if type(code := status.get("return_code") if isinstance(status, dict) else None) is not int:
        return unproven(f"{exit_file} holds no return code", Pointer(exit_file))
    lingered = record is not None and (code < 0 or code in _ENDED_BY_SIGNAL)
    if code != 0 and not lingered:
        return failed(f"the runtime exited with code {code}", Pointer(exit_file))
    if call := history.unanswered:
        return failed(f"the stream is cut off: a {call.name} call has no result", Pointer(stream, call.line))
    if not (last := _last_word(evidence, history)):
        return failed("the stream is cut off: it has no final result", Pointer(stream, history.lines or None))
    if not history.calls:
        return failed("the agent made no tool call", Pointer(stream, last))
    reason = f"the runtime ended well after {history.calls} tool calls"
    return passed(reason, Pointer(stream, last), Pointer(exit_file), proof="the stream and the exit code")


def _last_word(evidence: Evidence, history: History) -> int:
    """The line that ends the run, or 0. Kimi 2.x can go on after an answer; 0.31, which has no opening line, cannot."""
    if evidence.runtime == "kimi" and not history.answer:
        return 0
    if history.end:
        return history.end.line
    ends_by_answering = evidence.runtime == "kimi" and not history.start and not evidence.record
    return history.answer if ends_by_answering and history.answer == history.lines else 0


def step_taken(evidence: Evidence, name: str) -> GateResult:
    return _no_stream(evidence) or evidence.shared(_steps)[name]


def _no_stream(evidence: Evidence) -> GateResult | None:
    try:
        evidence.file(evidence.stream_name)
    except InputError as error:
        return unproven(f"the stream cannot be read: {error}", Pointer(evidence.stream_name))
    return None


def _steps(evidence: Evidence) -> dict[str, GateResult]:
    """Each step takes its earliest proof after the step before. One that fails leaves the later ones to be judged."""
    history, steps = evidence.shared(follow), evidence.protocol.steps
    results: dict[str, GateResult] = {}
    floor, previous = 0, ""
    for index, step in enumerate(steps):
        words = {"skill": evidence.protocol.fill("$skill"), "file": evidence.protocol.fill(step.file or "")}
        deeds = _attempts(history, step)
        if step.do == "invoke" and not deeds and _loaded_by_prompt(evidence, history):
            deeds = [replace(deed, proof=_BY_PROMPT, order=0) for deed in _attempts(history, replace(step, do="load"))]
        try:
            deed, flaw = _proof(evidence, history, step, deeds, floor, previous)
            uses = [_attempts(history, later) for later in steps[index + 1 :] if later.do == "run"]
            last_use = max((use.order for use in uses[0] if not use.flaw), default=None) if uses else None
            if deed and not flaw:
                floor, previous = deed.order, _DONE[step.do].format(**words)
                if step.do == "read" and last_use is not None and last_use < deed.order:
                    flaw = "it was read only after the script that it explains had run"
                elif (
                    step.do != "invoke" and evidence.record is None and (step.file or "SKILL.md") in history.world.edits
                ):
                    flaw = "the agent changed that file afterwards"  # in our format, the hashes after the run show it
            results[step.gate] = _receipt_problem(evidence, step) or _result(evidence, step, deed, flaw, words)
        except InputError as error:
            results[step.gate] = unproven(str(error))
    return results


def _attempts(history: History, step: Step) -> list[Deed]:
    if step.do == "load":
        return [deed for deed in history.deeds if deed.kind in ("load", "read") and deed.subject == "SKILL.md"]
    return [
        deed
        for deed in history.deeds
        if deed.kind == step.do and (step.do == "look" or deed.subject == (step.file or ""))
    ]


def _proof(
    evidence: Evidence, history: History, step: Step, deeds: list[Deed], floor: int, previous: str
) -> tuple[Deed | None, str]:
    """The deed that proves the step, or else the best attempt and what is wrong with it."""
    if step.do == "look":
        deed, flaw = judge_look(evidence, history, step, deeds, floor, previous)
    else:
        if step.library:  # once the agent has called it, only its calls count
            deeds = [deed for deed in deeds if deed.launch and deed.launch.called] or deeds
        judged = [(deed, deed.flaw or _run_flaw(evidence, history, step, deed)) for deed in deeds]
        sound = [deed for deed, flaw in judged if not flaw]
        if deed := next((deed for deed in sound if deed.began > floor), None):
            flaw = _output_flaw(evidence, history, step, sound)
        else:
            deed, flaw = (sound[-1], f"that was before {previous}") if sound else judged[-1] if judged else (None, "")
    if deed and not flaw and evidence.record and not model_made(evidence, deed):
        flaw = "the gateway's record does not show the model making that call"
    return deed, flaw


def _run_flaw(evidence: Evidence, history: History, step: Step, deed: Deed) -> str:
    if (launch := deed.launch) is None:
        return ""
    files = history.world.files
    if any(path not in files or files[path].id != id for path, id in launch.as_kept.items()):
        return "the stream does not show what the agent's script held when it ran"
    if step.library and not launch.called and _made_otherwise(evidence, history, step, launch):
        return "it is a library that was never called, so something else made the result"
    if not step.takes:
        return ""
    wanted = history.path(evidence.protocol.fill(step.takes))
    versions = history.world.versions.get(wanted, set())
    drafts = {path for other in history.deeds if other.launch and not other.flaw for path in other.launch.writes}
    for path, id in launch.inputs.items():
        if id in versions or path in drafts or fnmatchcase(wanted, path.replace(UNKNOWN, "*")):
            return ""
    if launch.imported and any(posixpath.basename(wanted) in arg for arg in launch.args):
        return ""
    return f"it was not given {evidence.protocol.fill(step.takes)}"


def _made_otherwise(evidence: Evidence, history: History, step: Step, launch: Launch) -> bool:
    """Running a library is a call of it in the book's format, unless it got nothing to work on and others did."""
    world, made = history.world, (history.path(evidence.protocol.fill(name)) for name in step.makes)
    others = any(path in world.written or world.last_named(path) for path in made)
    return evidence.record is not None or (others and not launch.args)


def _output_flaw(evidence: Evidence, history: History, step: Step, sound: list[Deed]) -> str:
    """A deck may be patched after its build, but not swapped for one that the skill had no part in."""
    world = history.world
    for name in map(evidence.protocol.fill, step.makes):
        path, suffix = history.path(name), posixpath.splitext(name)[1]
        directed = bool(step.takes) and all(_is_directed(deed) for deed in sound)
        known = step.library or directed or _names(sound, path) or any(d.launch and d.launch.announced for d in sound)
        if path in world.files and world.files[path].foreign and known:
            return f"the final {name} is {world.files[path].foreign}"
        if path in world.written:
            continue
        written = [[file for file in deed.launch.writes if file.endswith(suffix)] for deed in sound if deed.launch]
        elsewhere = all(files and path not in files and UNKNOWN not in "".join(files) for files in written)
        if elsewhere and (world.last_named(path) or 0) < sound[0].line:
            return f"it made {posixpath.basename(written[0][0])}, and nothing turns that into {name}"
        if directed and not _names(sound, path) and world.last_named(path) is None:
            return f"it was told to write elsewhere, and nothing turns that into {name}"
    return ""


def _is_directed(deed: Deed) -> bool:
    """It was given an output as well as its input, in words that are all known."""
    args = deed.launch.args if deed.launch and not deed.launch.imported else []
    return len(args) > 1 and not any(arg.startswith("-") for arg in args[:2]) and UNKNOWN not in "".join(args)


def _names(deeds: list[Deed], path: str) -> bool:
    inputs = (given for deed in deeds if deed.launch for given in deed.launch.inputs)
    return any(given in (path, posixpath.splitext(path)[0]) for given in inputs)


def _receipt_problem(evidence: Evidence, step: Step) -> GateResult | None:
    """The skill that the run was given is the pinned one, and was the same afterwards."""
    if step.do == "look" or (skill := evidence.protocol.skill) is None:
        return None
    receipt, name, here = evidence.receipt, step.file or "SKILL.md", Pointer(RECEIPT_FILE)
    recorded = {(receipt.files or {}).get(name), receipt.required_file_hashes.get(f"{skill.path}/{name}")} - {None}
    if name not in skill.files or not recorded:
        return unproven(f"the receipt has no hash of the skill's {name}", here)
    if skill.revision and receipt.revision != skill.revision:
        return failed(f"the receipt names revision {receipt.revision} of the skill, not {skill.revision}", here)
    if recorded != {skill.files[name]}:
        return failed(f"the receipt's hash of {name} is not the pinned one", here)
    if evidence.record is None or step.do == "invoke":
        return None
    if receipt.files is None or receipt.files_after is None:
        return unproven("the receipt lacks the skill's hashes after the run", here)
    if changed := sorted({file for file, _ in receipt.files.items() ^ receipt.files_after.items()}):
        return failed(f"the skill changed during the run ({', '.join(changed[:3])})", here)
    return None


def _result(evidence: Evidence, step: Step, deed: Deed | None, flaw: str, words: dict[str, str]) -> GateResult:
    stream = evidence.stream_name
    if deed is None:
        reason = _NOT_DONE[step.do].format(**words)
        if step.do in ("invoke", "load") and _slash_prompt(evidence):
            return unproven(f"{reason}; a prompt that starts with /{words['skill']} leaves no trace of loading it")
        return failed(reason, Pointer(stream))
    claim, here = _DONE[step.do].format(**words), Pointer(stream, deed.line)
    if flaw:
        return failed(f"line {deed.line} does not show that {claim}: {flaw}".replace(UNKNOWN, "?"), here)
    pinned = "the skill's hashes before and after" if evidence.record else "the receipt's hash"
    return passed(claim, here, proof=deed.proof + (f", and {pinned}" if step.do == "run" else ""))


def _loaded_by_prompt(evidence: Evidence, history: History) -> bool:
    """Claude Code loads a skill that the prompt starts with before the model is asked, and prints nothing of it."""
    listed = history.start is not None and evidence.protocol.fill("$skill") in history.start.commands
    return evidence.record is None and listed and _slash_prompt(evidence)


def _slash_prompt(evidence: Evidence) -> bool:
    prompt = evidence.files.get("prompt.txt")
    if prompt is None:
        return False
    with prompt.open("rb") as file:
        return file.read(200).split()[:1] == [evidence.protocol.fill("/$skill").encode()]
