"""One pass over a trace, which turns its calls into deeds."""

import contextlib
import posixpath
import re
from itertools import count

from msgspec.structs import replace

from ...base.errors import InputError
from ...base.files import read_text
from ..evidence import Evidence
from ..protocol import Step
from ..skilltext import skill_body_sha256, text_sha256
from ..streams import Call, Result, SkillBody
from .commands import run_file
from .deeds import Deed, History
from .effects import Effects, Launch, Place
from .folders import agent_folders
from .outcome import flaw_of, shows_failure
from .pending import Pending, proved_later
from .reading import Reading, holds_pinned, is_pinned
from .shell import Shell
from .turns import in_call_order
from .world import FILE_NAME, SKILL, UNKNOWN, TooIntricate, World

_REFUSED = r"Read-only file system|Permission denied|EROFS|EACCES"
_NO_BODY = "the skill's text never followed the call"
_NO_END = "the command moved to the background, and the stream does not show how it ended"
_MOST_OUTPUT = 2**18


def follow(evidence: Evidence) -> History:
    return _Follower(evidence).follow()


class _Follower:
    def __init__(self, evidence: Evidence) -> None:
        self.evidence, self.trace, self.order = evidence, evidence.trace, count(1)
        self.skill, self.steps = evidence.protocol.skill, evidence.protocol.steps
        self.pins = self.skill.files if self.skill else {}
        wanted = {"SKILL.md", *(step.file for step in self.steps if step.do == "read")}
        self.readings = {name: Reading(pin) for name, pin in self.pins.items() if name in wanted}
        self.folders = agent_folders(evidence)
        self.cwd = self.folders.workspace
        self.world = World(self.folders.skills, self.pins, self._kept_text)
        self.history = History(self.world, self.cwd)
        self.world.images = [self._path(step.file or "") for step in self.steps if step.do == "look"]
        self.shell = Shell(self.world, self.cwd)  # holds the functions and aliases of earlier commands
        homes = (re.match(r"/root|/(Users|home)/[^/]+", folder) for folder in [self.cwd, *self.folders.skills])
        self.home = next((home[0] for home in homes if home), UNKNOWN)
        self.call = Call(0, "", "", {})
        self.other_skills = False  # whether a skill's text may be another's
        self.pending: list[Pending] = []

    def follow(self) -> History:
        history = self.history
        for item in in_call_order(self.trace, history):
            self.world.effects = Effects()
            if isinstance(item, SkillBody):
                self._locate(item.directory)
                self._body(item)
            elif item.result is None:
                history.unanswered = history.unanswered or item.call
                if item.call.action == "shell":
                    self._act(Result(item.call.line, item.call, False))
            else:
                result = self.trace.reread(item.result) if item.on_disk else item.result
                if item.end:
                    result.ok, result.text, result.task = item.end.ok, item.end.text, None
                self.world.answered = item.end.line if item.end else result.line
                self._act(result)
        return history

    def _did(self, kind: str, subject: str, line: int, flaw: str = "", proof: str = "") -> Deed:
        order, call = next(self.order), self.call
        self.history.deeds.append(deed := Deed(kind, subject, order, line, call.name, call.target, flaw, proof, order))
        return deed

    def _locate(self, path: str, *, command: bool = False) -> None:
        name = self.folders.other_name(path, self.trace, command=command)
        if name and name not in self.world.folders:  # one that the agent made is its own
            self.world.links[name] = self.history.path(".")

    def _act(self, result: Result) -> None:
        call, world = result.call, self.world
        if result.ok:
            self._locate(call.target, command=call.action == "shell")
        self.call, world.line = call, call.line
        root = SKILL if self.skill and call.skill == self.skill.name else f"/{call.skill}" if call.skill else self.cwd
        target = self.home + call.target[1:] if call.target.startswith("~/") else call.target
        path = world.resolve(target, root) if call.action not in ("shell", "python") else ""
        match call.action:
            case "skill":
                self._invoke(result)
            case "read" | "look" if result.image is not None or call.action == "look" or FILE_NAME.search(path[-9:]):
                flaw = "" if result.ok and result.image is not None else "the call returned no image"
                deed = self._did("look", path, result.line, flaw)
                deed.result, deed.file_id = replace(result, text="", image=None), world.id(path)
                deed.copy_of = world.files[path].shows
                deed.raced = world.replaced.get(path, 0) > result.line
            case "read":
                self._read(result, path)
                world.effects.output = result.text[-_MOST_OUTPUT:]  # it may be a background task's
                self._settle(result)
            case "write" if result.ok and FILE_NAME.search(path[-9:]):
                world.write(path, foreign="text that the agent wrote")
            case "write" if result.ok:
                world.write(path, str(call.arguments.get("content", "")), append=call.arguments.get("mode") == "append")
            case "edit" if result.ok:
                self._edit(path, call)
            case "shell" | "script":
                self._command(result, path)
            case _:
                pass

    def _invoke(self, result: Result) -> None:
        name = result.call.target.strip().removeprefix("/")
        if not self.skill or name.lower() != (self.skill.name or "").lower():
            self.other_skills |= result.ok
            return
        said = re.match(r'Skill "([^"]*)" loaded|Launching skill: (\S+)', result.text)
        other = said and (said[1] or said[2] or "").lstrip("/").lower() != name.lower()
        flaw = "the call failed" if not result.ok else "the runtime loaded another skill" if other else ""
        self._did("invoke", "", result.call.line, flaw, "the call and its result")
        if not flaw and self.world.edits:
            flaw = _edited(sorted(self.world.edits))
        if self.evidence.runtime == "builtin":
            whole = is_pinned(result.text, self.pins.get("SKILL.md", ""))
            whole = whole or skill_body_sha256(result.text) == self.skill.body_sha256
            flaw = flaw or ("" if whole else "the text that came back does not hash to its pin")
            self._did("load", "SKILL.md", result.line, flaw, "the hash of the text")
        else:
            awaited = self.evidence.runtime == "claude" and self.evidence.record is not None
            flaw = flaw or _NO_BODY * awaited
            self._did("load", "SKILL.md", result.line, flaw, "the call's success and the receipt's hash")

    def _body(self, body: SkillBody) -> None:
        """Claude Code prints what it loaded, which is better proof, or disproof, than the call's success."""
        last = next((deed for deed in reversed(self.history.deeds) if deed.kind == "load"), None)
        skill = self.skill
        if not last or last.flaw not in ("", _NO_BODY) or not skill:
            return
        if self.other_skills and posixpath.basename(body.directory.rstrip("/")) != skill.name:
            return
        last.flaw = ""
        text = body.text.replace("\r\n", "\n")
        forms = [text, text.rpartition("\nARGUMENTS: ")[0], text.replace(body.directory, "${CLAUDE_SKILL_DIR}")]
        if self.world.resolve(body.directory, self.cwd) != SKILL:
            last.flaw = f"it was loaded from {body.directory}, which is not the pinned skill's folder"
        elif any(skill.body_sha256 in (text_sha256(form.strip()), skill_body_sha256(form)) for form in forms):
            last.line, last.proof = body.line, "the hash of the text"
        elif skill.body_sha256:
            last.line, last.flaw = body.line, "the text that was loaded does not hash to its pin"

    def _read(self, result: Result, path: str) -> None:
        name = self.world.origin(path) or next((name for name in self.readings if _same_name(name, path)), "")
        if name not in self.readings:
            return
        deed = self._did("read", name, result.line, proof="the hash of the lines that came back")
        if not result.ok:
            deed.flaw = "the call failed"
        elif self.world.origin(path) is None and not path.startswith(SKILL):
            reading = Reading(self.pins[name])  # a file of the same name counts only if it is the same, whole
            reading.add_numbered(result.text, deed.order)
            deed.flaw = reading.flaw and f"{result.call.target} is not the skill's file"
        elif not is_pinned(result.text, self.pins[name]):
            self.readings[name].add_numbered(result.text, deed.order)
            deed.flaw, deed.began = self.readings[name].flaw, self.readings[name].began

    def _edit(self, path: str, call: Call) -> None:
        file, edits = self.world.files.get(path), call.arguments.get("edits")
        text = file.text.replace("\r\n", "\n") if file and file.exact and file.text else None
        for edit in edits if isinstance(edits, list) else [call.arguments]:
            fields = edit if isinstance(edit, dict) else {}
            old, new = (str(fields.get(key, "")).replace("\r\n", "\n") for key in ("old_string", "new_string"))
            most = -1 if fields.get("replace_all") else 1
            text = text.replace(old, new, most) if text and old and old in text else None
        if text is None:
            self.world.alter(path, str(call.arguments))
        else:
            self.world.write(path, text)

    def _command(self, result: Result, path: str) -> None:
        call, world, record = result.call, self.world, self.evidence.record
        output = result.text.replace("\r\n", "\n")
        output = output if len(output) < 2 * _MOST_OUTPUT else output[:_MOST_OUTPUT] + output[-_MOST_OUTPUT:]
        world.effects.output = output
        outputs = (self._path(name) for step in self.steps for name in step.makes) if result.task else ()
        fresh = {path for path in outputs if path not in world.written}
        read_only = record is not None and record.sandbox != "none"
        world.effects.failed = not result.ok and not result.task
        world.effects.refused = bool(re.search(_REFUSED, output)) if read_only else False
        cwd = posixpath.join(self.cwd, str(call.arguments.get("cwd") or "."))
        shell = Shell(world, posixpath.normpath(cwd), {"HOME": self.home}, self.shell.functions)
        try:
            if call.action == "script":
                args = call.arguments.get("args")
                bare = f"{posixpath.dirname(path)}/scripts/{posixpath.basename(path)}"
                path = bare if path not in world.files and bare in world.files else path
                run_file(shell, path, None, [str(arg) for arg in args] if isinstance(args, list) else [], Place())
            else:
                shell.run(call.target, Place())
        except (TooIntricate, RecursionError):
            world.effects.launches.clear()
        if self.evidence.runtime == "claude" and result.ok:  # its shell stays where the last good command left it
            reset = re.search(r"^Shell cwd was reset to (.+)$", output, re.M)
            allowed = f"{shell.path('.')}/".startswith((SKILL, f"{self.history.path('.')}/"))
            self.cwd = reset[1] if reset else shell.cwd if allowed else self.history.workspace
        world.name(FILE_NAME.findall(output[-4000:]) if world.effects.programs else (), printed=True)
        for name, reading in self.readings.items() if result.ok else ():
            self._printed(name, reading, result.line, output)
        self._settle(result)
        for launch in world.effects.launches:
            self._launched(launch, result, fresh)

    def _settle(self, result: Result) -> None:
        for run in proved_later(self.pending, result.call, self.world) if result.ok and self.pending else ():
            if run.task:
                self._made(run.step, run.launch, worked=True)

    def _printed(self, name: str, reading: Reading, line: int, output: str) -> None:
        """The whole file counts whatever printed it. A part counts if the command says which lines it is."""
        pages = [(first, last) for file, first, last in self.world.effects.pages if file == name]
        whole = (pages or posixpath.basename(name) in self.call.target) and holds_pinned(output, reading.pin)
        if pages or (whole and not holds_pinned(self.call.target, reading.pin)):  # not if the agent typed it
            deed = self._did("read", name, line, proof="the hash of the lines that came back")
            if not whole:
                reading.add_printed(output, pages[0][0], pages[-1][1], deed.order)
                deed.flaw, deed.began = reading.flaw, reading.began

    def _launched(self, launch: Launch, result: Result, fresh: set[str]) -> None:
        world = self.world
        for step in self.steps:
            if step.do != "run" or not (launch.origin == step.file or _same_name(step.file or "", launch.path)):
                continue
            misuse = _not_a_use(launch, step)
            flaw = misuse or (_NO_END if result.task else flaw_of(launch, world.effects, result.ok, step.prints))
            proof = "a command's success" + (", through the agent's own script" if launch.imported else "")
            deed = self._did("run", step.file or "", result.call.line, flaw, proof)
            deed.launch = launch
            if flaw and not misuse and (result.task or (result.ok and not launch.place.told)):
                made = {path: world.version(path) for path in map(self._path, step.makes)}
                log = None if launch.place.log.startswith("/dev/") else world.version(launch.place.log)
                if (result.task or log is not None) and not shows_failure(world.effects.output):
                    first = made if fresh >= made.keys() else {}
                    self.pending.append(Pending(deed, step, launch, log, result.task or "", first))
            impostor = result.ok and (launch.origin is None or bool(launch.edits))
            if impostor or not flaw:
                self._made(step, launch, worked=not flaw)

    def _made(self, step: Step, launch: Launch, *, worked: bool) -> None:
        """A run that was pointed at one of the step's outputs has made them all anew."""
        made = [self._path(name) for name in step.makes]
        targets = {*launch.inputs, *(launch.writes if launch.called and not worked else ())}
        if any(targets & {name, posixpath.splitext(name)[0]} for name in made):
            foreign = "" if worked else f"the work of a changed or other {posixpath.basename(launch.path)}"
            for stem, suffix in map(posixpath.splitext, made):
                for sheet in [stem + suffix, *self.world.glob(f"{stem}-[0-9]*{suffix}", "/")]:
                    kept = self.world.files.get(sheet)
                    if not (kept and kept.foreign and kept.id > launch.moment):  # replaced later in the same call
                        self.world.remake(sheet, launch.moment, foreign)

    def _path(self, name: str) -> str:
        return self.history.path(self.evidence.protocol.fill(name))

    def _kept_text(self, path: str) -> str | None:
        name = posixpath.relpath(path, self.history.path("."))
        with contextlib.suppress(InputError):
            return read_text(self.evidence.file(f"workspace/{name}"), 2**20)
        return None


def _not_a_use(launch: Launch, step: Step) -> str:
    """Why a launch is no use of the step's script, whether it worked or not."""
    if launch.edits and launch.path.startswith(SKILL):
        return _edited(launch.edits)
    if launch.origin != step.file:
        return f"{launch.path.replace(SKILL, 'the skill')} is not the pinned file, nor an unchanged copy of it"
    if launch.imported and not launch.called:
        return "it was loaded but never called"
    if not launch.imported and {"-h", "--help", "--version"} & set(launch.args):
        return "it was only asked for its help"
    return ""


def _same_name(name: str, path: str) -> bool:
    return posixpath.basename(name) == posixpath.basename(path)


def _edited(names: list[str]) -> str:
    return f"the agent had changed the skill first ({', '.join(names[:3])})"
