"""What the common utilities print, and what they do to files."""

import posixpath
import re
from fnmatch import fnmatchcase
from itertools import pairwise

from .effects import Place
from .scaling import command_only_scales
from .sed import edited
from .shell import Outcome, Shell
from .words import unescape
from .world import SKILL, UNKNOWN

# Any other program may have made the files that it is given. It is taken to change them only if it is an editor.
_READ_ONLY = (
    " [ ack ag b2sum base64 basename bat chmod cksum cmp column comm cut df diff du egrep eslint expand fd fgrep file"
    " fold grep hexdump identify jq ls md5 md5sum od openssl paste pr rev rg sha1sum sha256sum sha512sum shasum sleep"
    " stat strings tac test touch tr tree type uniq wait wc xxd "
)
_EDITOR = r"ed|ex|n?vim?|nano|emacs|sd|rpl|sponge|\w+2(dos|unix)|prettier|black|.+fmt|.*(edit|patch|fix|replace).*"
_EDITS = r"--(write|fix|in-?place|replace)|format|.*\.(pl|rb|php)"  # an option, or a script that is not followed
_CHANGES_FILES = r"\b(g?sed|perl) -\w*i|-delete|--write|--fix|\b(apply|rm|truncate|checkout|switch|pull)\b"
_IN_PLACE = r"-[a-zA-Z]*i.*|--in-place.*|inplace"


def use_utility(shell: Shell, name: str, args: list[str], place: Place, stdin: str | None) -> Outcome:
    world = shell.world
    operands = [arg for arg in args if not arg.startswith("-")]
    paths = [shell.path(operand) for operand in operands]
    earlier, world.effects.operands = world.effects.operands, paths or [shell.path(".")]
    match name:
        case "echo" | "printf":
            world.effects.echoed.append(said := _echo(name, args))
            return Outcome(True, said)
        case "realpath" | "readlink" if paths:
            return Outcome(None, paths[-1])
        case "ls" if operands and all(path in world.files for path in paths) and operands == args:
            return Outcome(None, "\n".join(operands))
        case "dirname" if operands:
            return Outcome(True, posixpath.dirname(operands[0]) or ".")
        case "which" | "command" if operands:
            return Outcome(None, operands[0])
        case "tee":
            for path in paths:
                world.write(path, stdin, append="-a" in args)
            return Outcome(None, stdin or UNKNOWN)
        case "cp" | "mv" | "install" | "rsync" | "ln" if operands:
            _transfer(shell, name, args, operands, place)
        case "rm" | "unlink":
            for operand in operands:
                world.remove(shell.path(operand, follow=operand.endswith("/")))
        case "sed" | "gsed" | "perl" | "awk" | "ruby" if any(re.fullmatch(_IN_PLACE, arg) for arg in args):
            _edit_in_place(shell, name, args)
        case "cat" | "head" | "tail" | "sed" | "awk" | "nl" | "less" | "more":
            return _show(shell, name, args, place, stdin)
        case "grep" if operands[:1] in ([""], ["^"]):
            return _show(shell, name, args, place, stdin)
        case "truncate" | "shred":
            for path in paths:
                world.write(path, "")
        case "curl" | "wget" | "pandoc" | "marp":
            foreign = "a download" if name in ("curl", "wget") else f"the work of {name}"
            for path in _values(args, r"-\w*O" if name == "wget" else r"-\w*o|--output"):
                world.write(shell.path(path), foreign=foreign)
        case "convert" | "magick" | "gm" | "montage" | "ffmpeg" | "pdftoppm" if not {"identify", "mogrify"} & {*args}:
            world.start_program(args)
            if len(paths) > 1 and not re.search(r"[:-]$", args[-1]):
                world.redraw([*paths], scaled=command_only_scales(args))
        case "sips" if outputs := _values(args, "-o|--out"):
            world.start_program(args)
            target = shell.path(outputs[0])
            world.redraw([path for path in paths if path != target] + [target], scaled=command_only_scales(args))
        case "find" if paths and args.count("-name") == 1 and not {"-exec", "!", "-not"} & set(args):
            pattern = "".join(_values(args, "-name"))
            found = [path for path in world.below(paths[0]) if fnmatchcase(posixpath.basename(path), pattern)]
            for path in found if "-delete" in args and paths[0].startswith(SKILL) else ():
                world.remove(path)
            return Outcome(None, "\n".join(found) or UNKNOWN)
        case "find" | "xargs" | "git" | "patch" if not {"__pycache__", "*.pyc", "node_modules"} & set(args):
            how = " ".join([*args, stdin or ""])
            if name == "patch" or re.search(_CHANGES_FILES, " ".join(args)):
                base = posixpath.join(shell.cwd, *_values(args, "-d|-C"))
                patched = [".", *re.findall(r"^\+\+\+ (?:b/)?(\S+)", stdin or "", re.M)]
                given = earlier if name == "xargs" else [world.resolve(file, base) for file in patched]
                for path in [*paths, *given]:
                    _maybe_changed(shell, path, how, folders=True)
        case "mkdir":
            world.folders.update(paths)
        case _ if f" {name} " not in _READ_ONLY:
            world.start_program({*args, *(arg.rpartition("/")[2] for arg in args)})
            how = " ".join(args)
            unpacks = name == "unzip" or (name == "tar" and bool(re.match(r"-?\w*x", how)))
            edits = unpacks or re.fullmatch(_EDITOR, name) or any(re.fullmatch(_EDITS, arg) for arg in args)
            outputs = [*_values(args, "-o|-out|--output"), *(arg[3:] for arg in args if arg.startswith("of="))]
            for path in paths if edits and "--check" not in args else map(shell.path, outputs):
                _maybe_changed(shell, path, how, folders=unpacks)
    return Outcome()


def _values(args: list[str], options: str) -> list[str]:
    return [value for option, value in pairwise(args) if re.fullmatch(options, option)]


def _maybe_changed(shell: Shell, path: str, how: str, *, folders: bool) -> None:
    file = shell.world.files.get(path)
    if (file and (file.origin or file.text)) or (folders and path.startswith(SKILL)):
        shell.world.alter(path, how)


def _echo(name: str, args: list[str]) -> str:
    if name == "echo":
        option = args[0] if args and re.fullmatch("-[neE]+", args[0]) else ""
        said = " ".join(args[bool(option) :])
        return (unescape(said) if "e" in option else said) + "\n" * ("n" not in option)
    pieces = re.split(r"%[sbd]", unescape(args[0])) if args else [""]
    if len(pieces) == 1:
        return pieces[0]
    values, slots = args[1:], len(pieces) - 1
    rounds = [(values[start:] + [""] * slots)[:slots] for start in range(0, len(values) or 1, slots)]
    return "".join(piece + value for given in rounds for piece, value in zip(pieces, [*given, ""], strict=True))


def _transfer(shell: Shell, name: str, args: list[str], operands: list[str], place: Place) -> None:
    world = shell.world
    operands = [*operands[1:], operands[0] + "/"] if "-t" in args else operands
    *sources, target = operands if len(operands) > 1 else [*operands, "."]
    replaces_link = name == "ln" and any(re.fullmatch(r"-\w*[nTh]\w*", arg) for arg in args)
    real = shell.path(target, follow=not replaces_link)
    is_folder = target.endswith(("/", ".")) or len(sources) > 1 or real in world.folders
    is_folder = is_folder or world.below(real) not in ([], [real])
    for source in sources:
        into = is_folder or ("." in posixpath.basename(source) and "." not in posixpath.basename(target))
        contents = source.endswith("/.") or (name == "rsync" and source.endswith("/"))
        leaf = posixpath.basename(source.rstrip("/"))
        destination = f"{real}/{leaf}" if into and not contents and not replaces_link else real
        doubted = "-n" in args or not place.sure or f"{name}: " in world.effects.output
        if doubted and world.origin(shell.path(source)) and world.source(destination):
            continue  # the agent's own file may have stayed in its place
        if name != "ln":
            world.copy(shell.path(source, follow=name != "mv"), destination, move=name == "mv")
            continue
        destination = destination if into else shell.path(target, follow=False)
        symbolic = any(re.fullmatch(r"-\w*s\w*|--symbolic", arg) for arg in args)
        world.link(world.resolve(source, posixpath.dirname(destination) if symbolic else shell.cwd), destination)


def _edit_in_place(shell: Shell, name: str, args: list[str]) -> None:
    scripts = _values(args, r"-\w*e")
    operands = [arg for arg in args if arg and not arg.startswith("-") and arg not in (*scripts, "inplace")]
    scripts, files = (scripts, operands) if scripts else (operands[:1], operands[1:])
    options = {letter for arg in args if re.match(r"-\w", arg) for letter in arg.partition("i")[0]}
    script = "\n".join(scripts)
    follows = not options & {"n", "z", "0"} and (name.endswith("sed") or (name == "perl" and "$" not in script))
    for path in map(shell.path, files):
        file = shell.world.files.get(path)
        source = file.text if file and file.exact and follows else None
        shell.world.spend(len(source or "") * len(script) // 2000)
        if source and (text := edited(source, script, extended=name == "perl" or bool(options & {"E", "r"}))):
            shell.world.write(path, text)
        else:
            shell.world.alter(path, script)


def _show(shell: Shell, name: str, args: list[str], place: Place, stdin: str | None) -> Outcome:
    """A file, or some of its lines, on standard output."""
    world, options = shell.world, " ".join(args)
    paths = [path for arg in args if not arg.startswith("-") and (path := shell.path(arg)) in world.files]
    lines = re.search(r"(?:^| )(\d+),(\d+|\$)p", options) if name == "sed" else None
    start = re.search(r"(?:^| |-n)\+(\d+)", options) if name == "tail" else None
    most = re.search(r"(?:^| )-(?:n ?)?(\d+)", options) if name == "head" else None
    first = int(found[1]) if (found := lines or start) else 1
    last = int(lines[2]) if lines and lines[2] != "$" else int(most[1]) if most else None
    for path in paths if place.shown else ():
        if origin := world.origin(path):
            world.effects.pages.append((origin, first, last))
        world.effects.shown.add(path)
        world.effects.echoed.append(world.files[path].text or "")  # the agent's own words prove nothing
    if not paths and stdin is not None and world.effects.pages and (first, last) != (1, None):  # cat FILE | sed -n
        origin, offset, _ = world.effects.pages[-1]
        world.effects.pages[-1] = origin, offset + first - 1, last and offset + last - 1
    if most and stdin and not paths:
        return Outcome(None, "\n".join(stdin.split("\n")[:last]))
    if name != "cat" or len(paths) != len(args):
        return Outcome()
    output = "".join(world.source(path) or UNKNOWN for path in paths) if paths else stdin or ""
    return Outcome(None, output, paths[0] if len(paths) == 1 else "")
