"""Where the agent saw the workspace and the skill."""

import contextlib
import posixpath
import re
from itertools import islice, pairwise

from ...base.errors import InputError
from ...base.files import read_json
from ..evidence import Evidence
from ..streams import Call, SkillBody, Start
from .world import UNKNOWN

_OPENING_EVENTS = 24


def agent_folders(evidence: Evidence) -> tuple[str, list[str]]:
    """The workspace and the skill's folders, as the agent saw them."""
    name = (evidence.protocol.skill.name if evidence.protocol.skill else None) or UNKNOWN
    link = f"{'kimi-skills' if evidence.runtime == 'kimi' else '.claude/skills'}/{name}"
    if evidence.record:
        workspace, named = evidence.record.workspace, list(evidence.record.skill_dirs)
    else:
        workspace, named = _book_folders(evidence, name, link)
    return workspace, [posixpath.join(workspace, folder) for folder in [*named, link]]


def _book_folders(evidence: Evidence, name: str, link: str) -> tuple[str, list[str]]:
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
    stated = [posixpath.dirname(folder) for folder in skills if folder.startswith("/") and "/kimi-skills" in folder]
    workspace = _seen_workspace(evidence, link) or (stated[-1] if stated else _mentioned_workspace(evidence))
    return workspace, [*named, *(f"{folder}/{name}" for folder in skills)]


def _seen_workspace(evidence: Evidence, link: str) -> str:
    """Where the stream's opening puts the workspace. In a container, that is not where the runner's records do."""
    for event in islice(evidence.trace, _OPENING_EVENTS):
        match event:
            case Start() if event.cwd:
                return event.cwd
            case SkillBody(directory=path) | Call(action="read", target=path):
                if seen := re.match(rf"(.*/workspace)/{re.escape(link)}(/|$)", path):
                    return seen[1] if posixpath.isabs(path) else ""
            case Call(action="write" | "edit" | "shell" | "look"):  # from here on, a folder may be the agent's own
                break
            case _:
                pass
    return ""


def _mentioned_workspace(evidence: Evidence) -> str:
    """Where no record names the workspace, it is the first folder of that name in a call."""
    targets = (event.target for event in evidence.trace if isinstance(event, Call))
    found = (re.search(r"(?<![\w./-])(/[\w.@+-]+){0,40}?/workspace(?![\w.-])", target) for target in targets)
    return next((match[0] for match in found if match), "/workspace")
