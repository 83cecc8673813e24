"""A .pptx or .xlsx as parts and links."""

import hashlib
import io
import posixpath
import zipfile
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import unquote

from lxml import etree  # pyright: ignore[reportAttributeAccessIssue]

Element = Any
NAMESPACES = {
    "a": "http://schemas.openxmlformats.org/drawingml/2006/main",
    "c": "http://schemas.openxmlformats.org/drawingml/2006/chart",
    "p": "http://schemas.openxmlformats.org/presentationml/2006/main",
    "r": "http://schemas.openxmlformats.org/officeDocument/2006/relationships",
}
A, C, P, R = (f"{{{NAMESPACES[prefix]}}}" for prefix in "acpr")
MAX_FILE_BYTES, MAX_UNPACKED_BYTES = 256 * 2**20, 2**30
EMU = 12700
# Attributes and elements that programs rewrite as they save, and that show nowhere.
_INCIDENTAL = {"id", "spid", "grpId", "dirty", "smtClean", "err", "lang", "altLang", "extLst", "endParaRPr", "fld"}


class Link(NamedTuple):
    kind: str
    target: str
    external: bool


class Package:
    def __init__(self, data: bytes) -> None:
        self.archive = zipfile.ZipFile(io.BytesIO(data))
        if sum(member.file_size for member in self.archive.infolist()) > MAX_UNPACKED_BYTES:
            raise ValueError(f"it unpacks to more than {MAX_UNPACKED_BYTES // 2**20} MiB")
        self.names = {unquote(name).lower(): name for name in self.archive.namelist()}
        self._trees: dict[str, Element] = {}
        self._links: dict[str, dict[str, Link]] = {}

    def __contains__(self, part: str) -> bool:
        return part.lower() in self.names

    def read(self, part: str) -> bytes:
        return self.archive.read(self.names[part.lower()])

    def xml(self, part: str) -> Element:
        if part not in self._trees:
            parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
            self._trees[part] = etree.fromstring(self.read(part), parser)
        return self._trees[part]

    def links(self, part: str) -> dict[str, Link]:
        if part not in self._links:
            folder, file = posixpath.split(part)
            listing = posixpath.join(folder, "_rels", f"{file}.rels")
            self._links[part] = {}
            for entry in self.xml(listing) if listing in self else ():
                target, external = entry.get("Target"), entry.get("TargetMode") == "External"
                if not external:
                    target = posixpath.normpath(posixpath.join("/", folder, unquote(target))).lstrip("/")
                self._links[part][entry.get("Id")] = Link(entry.get("Type").rpartition("/")[2], target, external)
        return self._links[part]

    def related(self, part: str, kind: str) -> list[str]:
        return [link.target for link in self.links(part).values() if link.kind == kind and link.target in self]

    def target(self, part: str, key: str | None) -> str | None:
        link = self.links(part).get(key or "")
        return link.target if link and not link.external and link.target in self else None

    def digest(self, part: str, elements: list[Element]) -> str | None:
        """A fingerprint of markup that is only to be kept as it is, whatever the ids and part names in it."""
        found, waiting = [], list(elements)
        while waiting:
            if (name := name_of(node := waiting.pop())) not in _INCIDENTAL:
                attributes = [
                    (key, self._meaning(part, value) if key.startswith(R) else value)
                    for key, value in sorted(node.items())
                    if key not in _INCIDENTAL
                ]
                found.append((name, attributes, (node.text or "").strip()))
                waiting += node
        return fingerprint(repr(found).encode()) if found else None

    def _meaning(self, part: str, key: str) -> object:
        link, target = self.links(part).get(key), self.target(part, key)
        if target and not target.endswith(".xml"):
            return self.archive.getinfo(self.names[target.lower()]).CRC
        return link and (link.target if link.external else link.kind)


def fingerprint(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:12]


def picture_fingerprint(data: bytes) -> str:
    """A small PNG is known by its pixels, since each version of a library packs them in its own way."""
    from PIL import Image

    with suppress(OSError, Image.DecompressionBombError), Image.open(io.BytesIO(data), formats=["PNG"]) as image:
        if image.width * image.height <= 2**18:
            return fingerprint(image.convert("RGBA").tobytes())
    return fingerprint(data)


def name_of(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def find(element: Element, path: str) -> Element:
    return None if element is None else element.find(path, NAMESPACES)


def find_all(element: Element, path: str) -> list[Element]:
    return [] if element is None else element.findall(path, NAMESPACES)


def value(element: Element, path: str, key: str = "val", default: Any = None) -> Any:
    found = find(element, path)
    return default if found is None else found.get(key, default)


def first(*elements: Element) -> Element:
    return next((element for element in elements if element is not None), None)


def is_on(word: str | None) -> bool:
    return word in ("1", "true")


def words_in(element: Element) -> str:
    return "" if element is None else "\n".join(_line(paragraph) for paragraph in element.iter(A + "p"))


def _line(paragraph: Element) -> str:
    return "".join(text.text or "" for text in paragraph.iter(A + "t"))
