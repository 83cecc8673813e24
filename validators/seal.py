"""The seal of a run or a campaign: manifest.json, written last, with the hash of every kept file."""

import json
import os
import posixpath
import unicodedata
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from ..base.errors import InputError
from ..base.files import inside, read_bytes, read_json, sha256_file, write_atomic
from .kept import DERIVED, MANIFEST_FILE, NOT_KEPT, SIGNATURE_FILE, kept_file, kept_files
from .record import PROTOCOL_FILE, RECEIPT_FILE
from .verdict import SealCheck, SealProblem

FORMAT = "slideproof-seal/1"
COMPARISON_FILE = "comparison.json"
ATTRIBUTES_FILE = ".gitattributes"
ATTRIBUTES = b"# Sealed by slideproof: git must leave every byte as it is.\n* -text -ident -filter\n"

_MAX_MANIFEST_BYTES = 64 * 2**20
_BOOK_DECK = "workspace/output/attention-is-all-you-need.pptx"


def seal(
    folder: Path, kind: str, claims: Mapping[str, Any] | None = None, *, sign: Path | None = None, late: bool = False
) -> str | None:
    """Write the manifest, with `claims` at its top level. Returns the id of the key, if `sign` names one."""
    write_atomic(folder / ATTRIBUTES_FILE, ATTRIBUTES)
    files = {name: sha256_file(path) for name, path in _sealed_files(folder).items()}
    manifest = {**(claims or {}), "format": FORMAT, "kind": kind, "late": late, "files": files}
    manifest |= {"links": links} if (links := _links(folder)) else {}
    data, signer = (json.dumps(manifest, indent=2) + "\n").encode(), None
    if sign is None:
        (folder / SIGNATURE_FILE).unlink(missing_ok=True)
    else:
        from .signing import sign_manifest

        envelope, signer = sign_manifest(data, sign)
        write_atomic(folder / SIGNATURE_FILE, envelope)
    write_atomic(folder / MANIFEST_FILE, data)
    return signer


def is_sealed_folder(folder: Path) -> bool:
    """Whether `seal` has been here, even if the manifest has since been lost or damaged."""
    for name, mark in ((ATTRIBUTES_FILE, ATTRIBUTES[:24]), (MANIFEST_FILE, FORMAT.encode())):
        if (folder / name).is_file():
            with (folder / name).open("rb") as file:
                if mark in file.read(2**16):
                    return True
    return False


def read_manifest(folder: Path) -> dict[str, Any]:
    return _object(folder, MANIFEST_FILE)


def check_seal(folder: Path, *, book_format: bool = False) -> SealCheck:
    """Check every hash, and the signature if there is one. `book_format` also admits the book's shorter manifest."""
    if not os.path.lexists(folder / MANIFEST_FILE):
        return SealCheck("unsealed")
    check = SealCheck("intact")
    try:
        manifest = read_manifest(folder)
        if book_format and "format" not in manifest:
            check.problems += _book_problems(folder, manifest)
        elif manifest.get("format") != FORMAT:
            raise InputError(f"its format is not {FORMAT}")
        else:
            check.late = manifest.get("late") is True
            check.problems += _problems(folder, manifest)
    except (InputError, LookupError, TypeError, AttributeError) as error:
        cause = str(error).replace(f"{folder}/", "") if isinstance(error, InputError) else "it is malformed"
        check.problems.append(SealProblem(MANIFEST_FILE, f"unreadable: {cause}"))
    if os.path.lexists(folder / SIGNATURE_FILE):
        from .signing import signer_of

        try:
            check.signer = signer_of(*(_bytes(folder, name) for name in (SIGNATURE_FILE, MANIFEST_FILE)))
        except InputError as error:
            check.problems.append(SealProblem(SIGNATURE_FILE, str(error).replace(f"{folder}/", "")))
    if check.problems:
        check.problems = list(dict.fromkeys(check.problems))
        check.state = "incomplete" if all(found.problem == "missing" for found in check.problems) else "tampered"
    return check


def _sealed_files(folder: Path) -> dict[str, Path]:
    """A sealed folder inside a campaign is covered by its manifest. An agent's workspace gets no such pass."""
    files = kept_files(folder, lambda name, inner: name.split("/")[0] != "workspace" and is_sealed_folder(inner))
    return {name: path for name, path in files.items() if name not in (*DERIVED, MANIFEST_FILE, SIGNATURE_FILE)}


def _links(folder: Path) -> dict[str, str]:
    """What is neither a file nor a folder: each link with its target, and pipes and devices with none."""
    found = {}
    for directory, folders, files in os.walk(folder):
        folders[:] = (name for name in folders if name not in NOT_KEPT)
        for path in (Path(directory, name) for name in (*folders, *files) if name not in NOT_KEPT):
            if (link := path.is_symlink()) or not (path.is_file() or path.is_dir()):
                name = unicodedata.normalize("NFC", path.relative_to(folder).as_posix())
                found[name] = str(path.readlink()) if link else ""
    return dict(sorted(found.items()))


def _problems(folder: Path, manifest: dict[str, Any]) -> Iterator[SealProblem]:
    present, hashes = _sealed_files(folder), manifest["files"]
    for name, digest in hashes.items():
        if name in present:
            yield from _changed(present[name], name, digest)
        else:
            yield SealProblem(name, "replaced" if os.path.lexists(folder / name) else "missing")
    yield from (SealProblem(name, "added") for name in present if name not in hashes)
    sealed_links = manifest.get("links", {})  # one may be lost, as in a zip file
    for name, target in _links(folder).items():
        if name not in hashes and sealed_links.get(name) != target:
            yield SealProblem(name, "changed" if name in sealed_links else "added")
    if manifest["kind"] == "run":
        if manifest["comparison_sha256"] != hashes[COMPARISON_FILE] or manifest["pptx_sha256"] not in (
            None,
            *hashes.values(),
        ):
            yield SealProblem(MANIFEST_FILE, "changed")
        elif COMPARISON_FILE in present and sha256_file(present[COMPARISON_FILE]) == hashes[COMPARISON_FILE]:
            yield from _disagreements(manifest, _object(folder, COMPARISON_FILE))


def _book_problems(folder: Path, manifest: dict[str, Any]) -> Iterator[SealProblem]:
    """The book's manifest pins comparison.json, which pins the stream, the paper, the deck and the images."""
    if changed := list(_book_file(folder, COMPARISON_FILE, manifest["comparison_sha256"])):
        yield from changed
        return
    comparison = _object(folder, COMPARISON_FILE)
    yield from _disagreements(manifest, comparison)
    hashes = {name: artifact["sha256"] for name, artifact in comparison["artifacts"].items()}
    for visual in comparison.get("source_visuals", ()):
        if not visual["file"].startswith("/"):
            hashes[posixpath.normpath(f"workspace/source_visuals/{visual['file']}")] = visual["sha256"]
    pins = [*hashes.items(), (PROTOCOL_FILE, manifest["protocol_sha256"])]
    pins += [(_BOOK_DECK, manifest["pptx_sha256"])] if manifest["pptx_sha256"] else []
    for name, digest in dict.fromkeys(pins):
        yield from _book_file(folder, name, digest)
    grids = (path.relative_to(folder).as_posix() for path in folder.glob("workspace/output/*thumbnail*.jpg"))
    for name in (_BOOK_DECK, "kimi_stream.jsonl", "workspace/source_visuals/manifest.json", *grids):
        if name not in hashes and (folder / name).is_file():
            yield SealProblem(name, "added")
    copies = {RECEIPT_FILE: comparison.get("official_skill_receipt")}  # records that comparison.json repeats
    if (code := comparison.get("agent_result", {}).get("return_code")) is not None:
        copies[f"{'kimi' if manifest.get('runtime') == 'kimi' else 'claude'}_exit.json"] = {"return_code": code}
    for name, copy in copies.items():
        try:
            if copy is not None and not copy.items() <= _object(folder, name).items():
                yield SealProblem(name, "changed")
        except InputError:
            yield SealProblem(name, "changed" if (folder / name).exists() else "missing")


def _disagreements(manifest: dict[str, Any], comparison: dict[str, Any]) -> Iterator[SealProblem]:
    keys = ("experiment_id", "runtime", "passed", "official_complete", "standing", "protocol_sha256")
    if differing := [key for key in keys if manifest.get(key) != comparison.get(key)]:
        yield SealProblem(MANIFEST_FILE, f"changed: its {differing[0]} is not that of {COMPARISON_FILE}")


def _book_file(folder: Path, name: str, digest: str) -> Iterator[SealProblem]:
    try:
        path = inside(folder, name.replace("\\", "/"))
    except InputError:
        yield SealProblem(name, "outside the run")
        return
    yield from _changed(path, name, digest) if path.is_file() else [SealProblem(name, "missing")]


def _changed(path: Path, name: str, digest: str) -> Iterator[SealProblem]:
    try:
        if sha256_file(path) != digest:
            yield SealProblem(name, "changed")
    except OSError as error:
        yield SealProblem(name, f"unreadable: {error.strerror}")


def _bytes(folder: Path, name: str) -> bytes:
    return read_bytes(kept_file(folder, name), _MAX_MANIFEST_BYTES)


def _object(folder: Path, name: str) -> dict[str, Any]:
    if not isinstance(value := read_json(kept_file(folder, name), _MAX_MANIFEST_BYTES), dict):
        raise InputError(f"{name} is not a JSON object")
    return value
