"""Where the agent saw the workspace and the skill."""

import contextlib
import posixpath

from ...base.errors import InputError
from ...base.files import read_json
from ..evidence import Evidence
from ..streams import Call, Start
from .world import UNKNOWN


def agent_folders(evidence: Evidence) -> tuple[str, list[str]]:
    """The workspace and the skill's folders, as the agent saw them."""
    name = (evidence.protocol.skill.name if evidence.protocol.skill else None) or UNKNOWN
    if evidence.record:
        workspace, named = evidence.record.workspace, list(evidence.record.skill_dirs)
    else:
        workspace, named = _book_folders(evidence, name)
    link = "kimi-skills" if evidence.runtime == "kimi" else ".claude/skills"
    return workspace, [posixpath.join(workspace, folder) for folder in [*named, f"{link}/{name}"]]


def _book_folders(evidence: Evidence, name: str) -> tuple[str, list[str]]:
    named, skills = [], ""
    with contextlib.suppress(InputError):
        named += filter(None, [evidence.receipt.skill_path])
    with contextlib.suppress(InputError, LookupError, TypeError, ValueError, AttributeError):
        command = read_json(evidence.file("command.json"))
        skills = str(command[command.index("--skills-dir") + 1])
    with contextlib.suppress(InputError, LookupError, TypeError):
        skills = str(read_json(evidence.file("runtime.json"))["skills_dir"])
    if evidence.runtime == "kimi" and skills:
        return posixpath.dirname(skills.rstrip("/")), [*named, f"{skills}/{name}"]
    start = next((event for event in evidence.trace if isinstance(event, Start | Call)), None)
    return (start.cwd if isinstance(start, Start) else "") or "/workspace", named
