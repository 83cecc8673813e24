"""Where the agent saw the workspace and the skill."""

import contextlib
import posixpath
import re
from itertools import islice, pairwise

from msgspec import Struct

from ...base.errors import InputError
from ...base.files import read_json
from ..evidence import Evidence
from ..streams import Call, Start, Trace
from .world import UNKNOWN

_OPENING_EVENTS = 24
_IN_COMMAND = r"(?<![\w./-])(/[\w.@+-]+){0,40}?/workspace(?![\w.-])"


class Folders(Struct):
    workspace: str
    skills: list[str]
    stated: bool = True  # some record names the workspace
    settled: bool = True  # no other name of it is looked for

    def other_name(self, path: str, trace: Trace, *, command: bool = False) -> str:
        """The workspace's name in `path`, if the agent knew it by another than the records do, as in a container.

        Only the first counts, and only if no call uses the recorded one. Commands name other folders too.
        """
        if self.settled or "/workspace" not in path:
            return ""
        found = re.search(_IN_COMMAND, path) if command else re.match(r"(/.*)?/workspace(?=/)", path)
        if not found or (command and self.stated and found[0] != "/workspace"):
            return ""
        self.settled = found[0] == self.workspace
        if any(folder.startswith(f"{found[0]}/") for folder in self.skills):
            return ""
        self.settled, targets = True, (event.target for event in trace if isinstance(event, Call))
        return "" if self.stated and any(self.workspace in target for target in targets) else found[0]


def agent_folders(evidence: Evidence) -> Folders:
    name = (evidence.protocol.skill.name if evidence.protocol.skill else None) or UNKNOWN
    record = evidence.record
    folders = Folders(record.workspace, list(record.skill_dirs)) if record else _book_folders(evidence, name)
    link = f"{'kimi-skills' if evidence.runtime == 'kimi' else '.claude/skills'}/{name}"
    folders.skills = [posixpath.join(folders.workspace, folder) for folder in [*folders.skills, link]]
    return folders


def _book_folders(evidence: Evidence, name: str) -> Folders:
    named, skills = [], []
    with contextlib.suppress(InputError):
        named += filter(None, [evidence.receipt.skill_path])
    with contextlib.suppress(InputError, TypeError):
        for option, value in pairwise(map(str, read_json(evidence.file("command.json")))):
            skills += [value] * (option == "--skills-dir")
            named += [value] * (option == "--add-dir" and posixpath.basename(value.rstrip("/")) == name)
    with contextlib.suppress(InputError, LookupError, TypeError):
        skills.append(str(read_json(evidence.file("runtime.json"))["skills_dir"]))
    skills = [folder.rstrip("/") for folder in skills] if evidence.runtime == "kimi" else []
    named += [f"{folder}/{name}" for folder in skills]
    opening = islice(evidence.trace, _OPENING_EVENTS)
    if isinstance(first := next((e for e in opening if isinstance(e, Start | Call)), None), Start) and first.cwd:
        return Folders(first.cwd, named)
    stated = [posixpath.dirname(folder) for folder in skills if folder.startswith("/") and "/kimi-skills" in folder]
    return Folders(stated[-1] if stated else "/workspace", named, bool(stated), settled=False)
