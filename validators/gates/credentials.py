"""No kept file holds a credential, or the marker of one that was redacted."""

from pathlib import Path

from ..evidence import Evidence
from ..kept import kept_files
from ..secrets import Scanner, environment_keys
from ..verdict import GateResult, Pointer, failed, passed

_LISTED = 5


def no_credentials(evidence: Evidence) -> GateResult:
    files = [*evidence.files.values(), *_in_repositories(evidence)]
    names = (path.relative_to(evidence.root).as_posix() for path in files)
    leaks = Scanner([*evidence.secrets, *environment_keys()]).scan(evidence.root, names)
    if not leaks:
        return passed("no credential in any kept file", proof="text, encoded text and archives scanned")
    more = f"; and {len(leaks) - _LISTED} more" if len(leaks) > _LISTED else ""
    pointers = [Pointer(leak.file, None if leak.member else leak.line) for leak in leaks[:_LISTED]]
    return failed("found " + "; ".join(map(str, leaks[:_LISTED])) + more, *pointers)


def _in_repositories(evidence: Evidence) -> list[Path]:
    """A `.git` folder in the workspace is not evidence, but it goes along when the run is copied or zipped."""
    folders = {"workspace", *(name.rpartition("/")[0] for name in evidence.files if name.startswith("workspace/"))}
    found = (evidence.root / folder / ".git" for folder in sorted(folders))
    return [path for git in found if git.is_dir() and git.resolve() == git for path in kept_files(git).values()]
