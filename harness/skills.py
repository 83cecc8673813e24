"""Agent Skills: read a folder's name, description and hashes, or fetch a pinned one from git."""

import hashlib
import os
import re
import shutil
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ..base.errors import InputError, SetupError
from ..base.files import PRODUCT_ROOT, cache_dir, cache_lock, read_text, sha256_file, unzip
from ..base.process import run

OUR_SKILL = PRODUCT_ROOT / "skills" / "paper-deck"
MAX_SKILL_BYTES = 256 * 2**20
INTERPRETERS = {".py": "python", ".js": "node", ".mjs": "node", ".sh": "sh"}  # any other script runs by itself
_LITTER = {".git", "__pycache__", "node_modules", ".DS_Store"}


@dataclass(frozen=True)
class Skill:
    name: str
    description: str
    folder: Path

    @property
    def uses_html2pptx(self) -> bool:
        """It is the official skill, or a variant of it."""
        return (self.folder / "scripts/html2pptx.js").is_file()


def read_skill(folder: Path) -> Skill:
    """The skill in `folder`, whose SKILL.md must start with a name and a description."""
    import yaml

    path = folder if folder.name == "SKILL.md" else folder / "SKILL.md"
    if not path.is_file():
        raise InputError(f"{folder} is not a skill: it has no SKILL.md")
    front = re.match(r"\s*---[ \t]*\n(.*?)\n---[ \t]*(\n|$)", read_text(path), re.DOTALL)
    try:
        fields = yaml.load(front[1], yaml.BaseLoader) if front else None  # text only: no dates, numbers or objects
    except yaml.YAMLError as error:
        raise InputError(
            f"{path}: the front matter is not valid YAML. Quote a value that holds ': '.\n{error}"
        ) from error
    if not isinstance(fields, dict) or not all(_is_text(fields.get(key)) for key in ("name", "description")):
        raise InputError(f"{path} must start with front matter that gives a name and a description, between --- lines")
    if not re.fullmatch(r"(?=.{1,64}$)[a-z0-9]+(-[a-z0-9]+)*", fields["name"]):
        raise InputError(f"{path}: the name {fields['name']!r} must be up to 64 lower-case letters, digits and hyphens")
    return Skill(fields["name"], fields["description"].strip(), path.parent.resolve())


def _is_text(value: object) -> bool:
    return isinstance(value, str) and bool(value.strip())


def skill_files(folder: Path) -> list[str]:
    """The files that make up a skill, as relative paths."""
    found = []
    for parent, folders, names in os.walk(folder):
        folders[:] = set(folders) - _LITTER
        found += [Path(parent, name) for name in set(names) - _LITTER if Path(parent, name).is_file()]
    if sum(path.stat().st_size for path in found) > MAX_SKILL_BYTES:
        raise InputError(f"the skill in {folder} is larger than the limit of {MAX_SKILL_BYTES // 2**20} MiB")
    return sorted(path.relative_to(folder).as_posix() for path in found)


def hash_skill(folder: Path) -> dict[str, str]:
    return {name: sha256_file(folder / name) for name in skill_files(folder)}


def copy_skill(skill: Skill, parent: Path) -> Skill:
    """A run's own copy, so that neither the agent nor the user's editor changes the other's."""
    target = parent / skill.name
    for name in skill_files(skill.folder):
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(skill.folder / name, target / name)
    return Skill(skill.name, skill.description, target)


def fetch_skill(repository: str, revision: str, path: str, tree: str, local: Path | None = None) -> Path:
    """The cached folder whose git tree is `tree`. `local` is a repository to read in place of the network."""
    folder = cache_dir() / "skills" / tree

    def cached() -> bool:
        with suppress(OSError):
            return git_tree(folder) == tree
        return False

    if cached() and not (local and os.access(folder.parent, os.W_OK)):
        return folder
    with cache_lock(folder.with_suffix(".lock")):
        if cached() and not local:
            return folder
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            source = _git_dir(local) if local else _download(repository, revision, Path(scratch, "git"))
            fresh = _export(source, revision, path, Path(scratch, "skill"))
            if (found := git_tree(fresh)) != tree:
                raise InputError(
                    f"{path} at {revision[:12]} of {local or repository} has the git tree {found}, but the protocol "
                    f"pins {tree}. Give an unchanged clone with --official-repo."
                )
            if not cached():
                shutil.rmtree(folder, ignore_errors=True)
                fresh.rename(folder)
    return folder


def git_tree(folder: Path) -> str:
    """The id that git gives this folder. It covers every name, byte and executable bit."""

    def object_id(kind: bytes, data: bytes) -> bytes:
        return hashlib.sha1(b"%s %d\0%s" % (kind, len(data), data)).digest()

    def entry(path: Path) -> bytes:
        if path.is_dir():
            return b"40000 %s\0%s" % (os.fsencode(path.name), tree(path))
        mode = b"100755" if path.stat().st_mode & 0o100 else b"100644"
        return b"%s %s\0%s" % (mode, os.fsencode(path.name), object_id(b"blob", path.read_bytes()))

    def tree(path: Path) -> bytes:
        children = sorted(path.iterdir(), key=lambda child: os.fsencode(child.name + "/" * child.is_dir()))
        return object_id(b"tree", b"".join(map(entry, children)))

    return tree(folder).hex()


def _git_dir(repository: Path) -> Path:
    if not repository.is_dir():
        raise InputError(f"--official-repo: {repository} is not a folder")
    return repository / ".git" if (repository / ".git").exists() else repository


def _download(repository: str, revision: str, git_dir: Path) -> Path:
    failure = f"could not fetch the skill from {repository}. With no network, give a clone with --official-repo"
    _git(git_dir, ["init", "--bare", "--quiet"], failure)
    _git(git_dir, ["fetch", "--quiet", "--depth=1", "--", repository, revision], failure)
    return git_dir


def _export(git_dir: Path, revision: str, path: str, target: Path) -> Path:
    failure = f"{git_dir} does not hold {path} at {revision[:12]}. Give --official-repo a full clone that has it"
    unzip(_git(git_dir, ["archive", "--format=zip", "-0", "--", f"{revision}:{path}"], failure), target)
    return target


def _git(git_dir: Path, arguments: list[str], failure: str) -> bytes:
    if not shutil.which("git"):
        raise SetupError("git is needed to fetch the skill, and is not on PATH")
    settings = {**os.environ, "GIT_TERMINAL_PROMPT": "0", "GIT_NO_LAZY_FETCH": "1"}
    unconverted = ["-c", "core.autocrlf=false", "-c", "core.eol=lf"]
    done = run(["git", *unconverted, f"--git-dir={git_dir}", *arguments], env=settings, timeout=300)
    if not done.ok:
        raise InputError(f"{failure} (git: {done.complaint})")
    return done.stdout
