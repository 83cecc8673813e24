"""The agent's files, as far as its calls show them: what it wrote, copied, linked and changed."""

import posixpath
import re
from collections.abc import Callable, Iterable
from fnmatch import fnmatchcase
from itertools import count

from msgspec import Struct
from msgspec.structs import replace

from .effects import Effects, Launch, Place

UNKNOWN = "\0"  # stands for text that the trace does not determine
SKILL = "/\1skill"  # every folder in which the agent could see the skill is a link to this one

_MAX_TEXT, _MAX_TEXTS = 2**20, 2**24  # past these, a script is read from the run folder
_NEVER_RUN = (".html", ".htm", ".css", ".svg", ".xml", ".md", ".csv")
IMAGES = (".jpg", ".jpeg", ".png")
FILE_NAME = re.compile(r"[\w./-]{1,200}\.(?:pptx|jpe?g|png)\b")
_NOT_THE_SKILL = re.compile(r"(^|/)(node_modules|__pycache__|package(-lock)?\.json)(/|$)|\.(jpe?g|png|pptx|pdf|log)$")


class TooIntricate(Exception):
    """A command that would take too long to follow. It proves nothing."""


class File(Struct, frozen=True):
    id: int  # a copy has the id of its source, and each write gives a new one
    text: str | None = None
    exact: bool = True  # False after an edit that could not be followed
    origin: str | None = None  # the skill's file of which this is an unchanged copy
    foreign: str = ""  # why it cannot have come of the skill
    shows: int | None = None  # the id of the image of which this is a whole copy at another size


class World:
    def __init__(self, skill_dirs: list[str], skill_files: Iterable[str], kept: Callable[[str], str | None]) -> None:
        self._ids = count()
        self._kept, self._held = kept, 0
        self.links = {_normal(directory): SKILL for directory in skill_dirs}
        self._homes = tuple(f"{folder}/" for folder in (SKILL, *self.links))  # also once a link has been moved away
        self.files = {f"{SKILL}/{name}": File(next(self._ids), origin=name) for name in skill_files}
        self.edits: set[str] = set()
        self.versions: dict[str, set[int]] = {}  # every id that a path has had
        self.folders: set[str] = set()
        self.written: set[str] = set()
        self.named: dict[str, int] = {}
        self.images: list[str] = []  # those that the protocol asks for
        self._products: set[str] = set()  # names, without suffix, of images that may have come of a pinned script
        self.replaced: dict[str, int] = {}  # files that were written over, with the line at which that call ended
        self.line = self.answered = 0  # of the call that is being followed, and of its end
        self.effects = Effects()

    def spend(self, amount: int = 1) -> None:
        self.effects.fuel -= amount
        if self.effects.fuel < 0:
            raise TooIntricate

    def resolve(self, path: str, cwd: str, *, follow: bool = True) -> str:
        """The real path. With `follow` off, a link in the last place is left as it is."""
        path = _normal(path if path.startswith("/") else f"{cwd}/{path}")
        if not path.startswith(tuple(self.links)):
            return path
        names, real = path.split("/")[1:], ""
        for index, name in enumerate(names, 1):
            real = f"{real}/{name}"
            if follow or index < len(names):
                real = self.links.get(real, real)
        return real

    def glob(self, pattern: str, cwd: str) -> list[str]:
        real = self.resolve(pattern, cwd)
        self.spend(len(self.files) // 20)
        return [path for path in self.files if path.count("/") == real.count("/") and fnmatchcase(path, real)]

    def below(self, path: str) -> list[str]:
        self.spend(len(self.files) // 50)
        return [name for name in self.files if name == path or name.startswith(f"{path}/")]

    def origin(self, path: str) -> str | None:
        return self.files[path].origin if path in self.files else None

    def id(self, path: str) -> int:
        if path not in self.files:
            self._put(path, File(next(self._ids)), edit=False)
        return self.files[path].id

    def version(self, path: str) -> int | None:
        """The id of what the agent last wrote there."""
        return self.id(path) if path in self.written else None

    def source(self, path: str) -> str | None:
        """A script's text. If the calls do not show all of it, the file that the run kept stands in."""
        file = self.files.get(path)
        if file and not file.exact and (kept := self._kept(path)) is not None:
            self.effects.as_kept[path] = file.id
            return kept
        return file.text if file else None

    def write(self, path: str, text: str | None = None, *, append: bool = False, foreign: str = "") -> None:
        old = self.files.get(path)
        exact = text is not None and UNKNOWN not in text
        if append and old:
            text, exact = (old.text or "") + (text or ""), exact and old.exact and old.text is not None
        self._held -= len(old.text or "") if old else 0
        if text and (len(text) > min(_MAX_TEXT, _MAX_TEXTS - self._held) or path.endswith(_NEVER_RUN)):
            text, exact = None, False
        self._held += len(text or "")
        self._put(path, File(next(self._ids), text and text.replace(UNKNOWN, "_"), exact, foreign=foreign))

    def alter(self, path: str, how: str) -> None:
        """An edit that cannot be followed. The old text stands only if the edit says nothing about imports."""
        for name in self.below(path) or [path]:
            old = self.files.get(name) or File(0)
            scripts = (file.origin for file in self.files.values() if file.origin and not file.origin.endswith(".md"))
            words = {"require", *map(stem, scripts)}
            self.spend(len(how) // 1000)
            text = None if any(word in how for word in words) else old.text
            self._put(name, File(next(self._ids), text, exact=False, foreign=old.foreign))

    def draw(self, path: str, sources: list[str], *, scaled: bool = False) -> None:
        """A program writes an image. It comes of the skill only if it was made from one that did."""
        own = (stem(source) for source in sources if not self.files.get(source, File(0)).foreign)
        derived = any({name, re.sub(r"-?[\d*\0]+$", "", name)} & self._products for name in own)  # or a sheet of it
        self._products.update([stem(path)] * derived)
        foreign = "" if derived or self.effects.failed else "the work of another program"
        images = {source for source in sources if source.endswith(IMAGES) and scaled and not self.effects.failed}
        shows = self.id(images.pop()) if len(images) == 1 else None
        self._put(path, File(next(self._ids), exact=False, foreign=foreign, shows=shows))

    def remake(self, path: str, since: int, foreign: str) -> None:
        """A script that started at `since` made this file, so the scaled copies of it after that show the new one."""
        old = self.files.get(path)
        self.write(path, foreign=foreign)
        for name, file in self.files.items():
            if old and file.id > since and file.shows == old.id:
                self.files[name] = replace(file, shows=self.id(path))

    def redraw(self, paths: list[str], *, scaled: bool = False) -> None:
        """A program is given these files, and writes the last image among them, named with or without its suffix."""
        suffixed = {posixpath.splitext(image)[0]: image for image in self.images}
        if found := [index for index, path in enumerate(paths) if suffixed.get(path, path).endswith(IMAGES)]:
            target = paths.pop(found[-1])
            self.draw(suffixed.get(target, target), paths, scaled=scaled)

    def copy(self, source: str, target: str, *, move: bool = False) -> None:
        real = self.links.get(source, source)
        if move and source in self.links:
            self.links[target] = self.links.pop(source)
            return
        if not (names := self.below(real)):
            if target.startswith(SKILL) and self.below(target) not in ([], [target]):  # unknown files over its folder
                self.alter(target, source)
            made = UNKNOWN in real or "*" in real or self.last_named(real) is not None
            foreign = "" if made else f"a copy of {source}, which no command of the run made"
            self._put(real, File(next(self._ids), foreign=foreign), edit=False)
            names = [real]
        for name in names:
            self._put(target + name[len(real) :], self.files[name])
        self._products.update([stem(target)] * (stem(real) in self._products))
        if move and real != target:
            self.remove(real)

    def link(self, source: str, target: str) -> None:
        self.remove(target)
        self.links[target] = source
        self._note_edit(target, None)

    def remove(self, path: str) -> None:
        self.links = {link: to for link, to in self.links.items() if link != path and not link.startswith(f"{path}/")}
        for name in self.below(path):
            if self._note_edit(name, None):
                del self.files[name]

    def name(self, words: Iterable[str], *, printed: bool = False) -> None:
        """A program was given, or printed, these words, so it may have made a file whose path ends in one."""
        for word in words:
            tail = word[-300:].rpartition(UNKNOWN)[2].rpartition("=")[2]
            tail = re.sub(r"^(\.*/)+", "", tail) if tail.startswith((".", "/")) else tail
            if "\n" not in tail:
                self.named[tail] = self.named.get(tail, 0) if printed else self.line

    def start_program(self, args: Iterable[str]) -> None:
        """Another program starts, which may write any file that it is given."""
        self.effects.programs += 1
        for launch in self.effects.launches:
            launch.last = False
        self.name(args)

    def last_named(self, path: str) -> int | None:
        """The last call that named this file, with or without its suffix. 0 if a program only printed it."""
        bare = posixpath.splitext(path)[0]
        endings = [path[index:] for index in range(len(bare) + 1)]
        endings += [bare[index + 1 :] for index, letter in enumerate(bare) if letter == "/"]
        return max((self.named[ending] for ending in endings if ending in self.named), default=None)

    def launch(self, path: str, place: Place, args: list[str], cwd: str) -> Launch:
        inputs = [self.resolve(arg.rpartition("=")[2], cwd) for arg in args]
        launch = Launch(path, self.origin(path), place, args, {name: self.id(name) for name in inputs})
        launch.edits, launch.as_kept, launch.moment = sorted(self.edits), self.effects.as_kept, next(self._ids)
        self.effects.launches.append(launch)
        if launch.origin:
            self.spend(500)
            printed = [name for name in FILE_NAME.findall(self.effects.output[-4000:]) if name.endswith(IMAGES)]
            self.name(printed, printed=True)
            launch.announced = bool(printed) and not {*map(stem, printed)} & {*map(stem, self.images)}
            self._products |= {stem(name) for name in inputs + printed if posixpath.splitext(name)[1] in ("", *IMAGES)}
        return launch

    def _put(self, path: str, file: File, *, edit: bool = True) -> None:
        if not edit or self._note_edit(path, file):
            if edit and path in self.written:
                self.replaced[path] = self.answered
            self.files[path] = file
            self.versions.setdefault(path, set()).add(file.id)
            self.written |= {path} if edit else set()

    def _note_edit(self, path: str, file: File | None) -> bool:
        """Records a change inside the skill. False if the change cannot have happened."""
        name = path.removeprefix(next((home for home in self._homes if path.startswith(home)), ""))
        if name == path or _NOT_THE_SKILL.search(name):
            return True
        if self.effects.refused:
            return False
        if file and file.origin == name:
            self.edits.discard(name)
        else:
            self.edits.add(name)
        return True


def stem(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0]


def _normal(path: str) -> str:
    path = "/" + posixpath.normpath(path).lstrip("/")
    return path.removeprefix("/private") if path.startswith(("/private/tmp/", "/private/var/")) else path  # macOS
