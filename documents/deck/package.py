"""An Office package: parts, their content types and their relationships.

Parts are named as in the ZIP file, with no leading slash; "" is the package itself. A part is parsed when it is first
asked for, and is written again only if its tree then differs from what was parsed.
"""

import posixpath
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from itertools import count
from typing import NamedTuple
from urllib.parse import quote, unquote
from zlib import crc32

from ...base.errors import InputError
from .archive import Archive
from .xml import NAMESPACES, OFFICE, Element, etree, parse, remove, serialize

MAX_XML_BYTES = 64 * 2**20
TYPES = "[Content_Types].xml"
OFFICE_TYPE = "application/vnd.openxmlformats-officedocument."
_TYPES = OFFICE + "package/2006/content-types"
_RELATIONSHIPS = OFFICE + "package/2006/relationships"
_RELATIONSHIPS_TYPE = "application/vnd.openxmlformats-package.relationships+xml"


class Relationship(NamedTuple):
    id: str
    type: str
    target: str  # a part's name, which may be missing, or an address if external
    external: bool

    @property
    def kind(self) -> str:
        """The last word of the type, such as `slideLayout` or `image`."""
        return self.type.rpartition("/")[2]


def relationships_part(part: str) -> str:
    folder, _, name = part.rpartition("/")
    return f"{folder}/_rels/{name}.rels".lstrip("/")


class Package:
    def __init__(self, data: bytes, label: str) -> None:
        self.label = label
        self._archive = Archive(data, label)
        self._parts: dict[str, bytes | None] = dict.fromkeys(self._archive.entries)  # None: as in the archive
        self._trees: dict[str, Element] = {}
        self._relationships: dict[str, dict[str, Relationship]] = {}
        self._released: set[str] = set()
        self._overrides: dict[str, Element] = {}
        self._indexed: Element = None  # the tree of content types that they are from
        self._respelt = lru_cache(maxsize=32)(lambda stored: serialize(parse(stored)))  # as it is saved if unchanged

    @classmethod
    def empty(cls, label: str) -> "Package":
        package = cls(b"PK\5\6" + bytes(18), label)
        package._parts[TYPES] = f'<Types xmlns="{_TYPES}"/>'.encode()
        package._declare("Default", Extension="rels", ContentType=_RELATIONSHIPS_TYPE)
        package._declare("Default", Extension="xml", ContentType="application/xml")
        return package

    def __contains__(self, part: object) -> bool:
        return part in self._parts

    def __iter__(self) -> Iterator[str]:
        return iter(self._parts)

    def read(self, part: str) -> bytes:
        """A part's bytes as they would be saved."""
        stored = self._stored(part)
        if part not in self._trees:
            return stored
        current = serialize(self._trees[part])
        return stored if current == stored or current == self._respelt(stored) else current

    def checksum(self, part: str) -> tuple[int, int]:
        """A part's CRC-32 and size, without unpacking it if it is untouched."""
        if self._parts[part] is None and part not in self._trees:
            return self._archive.entries[part].CRC, self._archive.entries[part].file_size
        data = self.read(part)
        return crc32(data), len(data)

    def xml(self, part: str) -> Element:
        """A part's live tree: change it, and the change is saved."""
        tree = self._trees.get(part)
        if tree is None:
            if self._parts.get(part, b"") is None and self._archive.entries[part].file_size > MAX_XML_BYTES:
                raise InputError(f"{self.label}: {part} is larger than the limit of {MAX_XML_BYTES // 2**20} MiB")
            try:
                tree = parse(self._stored(part))
            except etree.XMLSyntaxError as error:
                raise InputError(f"{self.label} is damaged: {part} is not well-formed XML: {error}") from error
            if tree.getroottree().docinfo.doctype:
                raise InputError(f"{self.label} is damaged: {part} has a DOCTYPE, which Office files may not")
            self._trees[part] = tree
        return tree

    def write(self, part: str, data: bytes) -> None:
        self._trees.pop(part, None)
        self._parts[part] = data

    def add(self, like: str, content_type: str, data: bytes) -> str:
        """Add a part, named as `like` but with a number that is free, and return its name."""
        stem, extension = posixpath.splitext(like)
        stem = re.sub(r"\d+$", "", stem)
        taken = {name.lower() for name in self._parts}
        part = next(name for n in count(1) if (name := f"{stem}{n}{extension}").lower() not in taken)
        return self.create(part, content_type, data)

    def create(self, part: str, content_type: str, data: bytes) -> str:
        self.write(part, data)
        self.set_content_type(part, content_type)
        return part

    def content_type(self, part: str) -> str | None:
        override = self._override(part)
        return self._default_type(part) if override is None else override.get("ContentType")

    def set_content_type(self, part: str, content_type: str) -> None:
        remove([self._override(part)])
        default, extension = self._default_type(part), posixpath.splitext(part)[1][1:]
        if default is None and extension and not content_type.endswith("xml"):
            self._declare("Default", Extension=extension, ContentType=content_type)
        elif default != content_type:
            self._declare("Override", PartName="/" + part, ContentType=content_type)

    def relationships(self, part: str) -> dict[str, Relationship]:
        """A part's relationships, by id."""
        found = self._relationships.get(part)
        if found is None:
            found = self._relationships[part] = {}
            if (holder := relationships_part(part)) in self._parts:
                folder = part[: part.rfind("/") + 1]
                for entry in self.xml(holder):
                    key, target = entry.get("Id", ""), entry.get("Target", "")
                    external = entry.get("TargetMode") == "External"
                    target = target if external else self._resolve(folder, target)
                    found[key] = Relationship(key, entry.get("Type", ""), target, external)
        return found

    def target(self, part: str, relationship_id: str | None) -> str | None:
        """The part that an id leads to, if it is in the package."""
        link = self.relationships(part).get(relationship_id or "")
        return link.target if link and not link.external and link.target in self._parts else None

    def related(self, part: str, kind: str) -> str | None:
        """The first part of a kind that `part` refers to."""
        links = self.relationships(part).values()
        return next((link.target for link in links if link.kind == kind and self.target(part, link.id)), None)

    def relate(self, part: str, kind: str, target: str, external: bool = False, key: str | None = None) -> str:
        """The id of a relationship, added if it is new. `kind` is a whole type, or the last word of a standard one."""
        full_type = kind if "/" in kind else f"{NAMESPACES['r']}/{kind}"
        links = self.relationships(part)
        if key is None:
            if same := [link.id for link in links.values() if link[1:] == (full_type, target, external)]:
                return same[0]
            key = next(f"rId{n}" for n in count(len(links) + 1) if f"rId{n}" not in links)
        if (holder := relationships_part(part)) not in self._parts:
            self.create(holder, _RELATIONSHIPS_TYPE, f'<Relationships xmlns="{_RELATIONSHIPS}"/>'.encode())
        entry = etree.SubElement(self.xml(holder), f"{{{_RELATIONSHIPS}}}Relationship", Id=key, Type=full_type)
        if external:
            entry.attrib.update({"Target": target, "TargetMode": "External"})
        else:
            entry.set("Target", quote(posixpath.relpath("/" + target, "/" + posixpath.dirname(part)), safe="/%"))
        links[key] = Relationship(key, full_type, target, external)
        return key

    def unrelate(self, part: str, relationship_id: str) -> None:
        """Remove a relationship. What it alone kept in the package is dropped by `sweep`."""
        if link := self.relationships(part).pop(relationship_id, None):
            remove(entry for entry in self.xml(relationships_part(part)) if entry.get("Id") == relationship_id)
            if not link.external:
                self._released.add(link.target)

    def reachable(self, starts: Iterable[str]) -> set[str]:
        seen, waiting = set(), list(starts)
        while waiting:
            if (part := waiting.pop()) not in seen and (not part or part in self._parts):
                seen.add(part)
                waiting += (link.target for link in self.relationships(part).values() if not link.external)
        return seen

    def sweep(self) -> None:
        """Drop the parts that edits have cut off. Parts that were already loose are left alone."""
        for part in self.reachable(self._released) - self.reachable([""]) if self._released else ():
            self._relationships.pop(part, None)
            for name in (part, relationships_part(part)):
                self._parts.pop(name, None)
                self._trees.pop(name, None)
                remove([self._override(name)])
        self._released.clear()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Undo every change if the block fails."""
        parts, released = self._parts | self._changes(), set(self._released)
        try:
            yield
        except BaseException:
            self._parts, self._released, self._trees, self._relationships = parts, released, {}, {}
            raise

    def to_bytes(self) -> bytes:
        """The same input and edits give the same bytes, and no edit gives the input."""
        self.sweep()
        parts = self._parts | self._changes()
        if parts.keys() == self._archive.entries.keys() and all(data is None for data in parts.values()):
            return self._archive.data
        return self._archive.rewrite(parts)

    def changed(self) -> set[str]:
        """The parts that are new or different since the package was opened."""
        return {part for part, data in self._parts.items() if data is not None} | self._changes().keys()

    def _changes(self) -> dict[str, bytes]:
        current = ((part, self.read(part)) for part in self._trees)
        return {part: data for part, data in current if data != self._stored(part)}

    def _stored(self, part: str) -> bytes:
        if part not in self._parts:
            raise InputError(f"{self.label} is damaged: the part {part} is missing")
        data = self._parts[part]
        return self._archive.read(part) if data is None else data

    def _resolve(self, folder: str, target: str) -> str:
        """Names of parts ignore case and percent escapes."""
        if (name := folder + target) in self._parts:
            return name
        name = posixpath.normpath(posixpath.join("/" + folder, target.replace("\\", "/"))).lstrip("/")
        if name in self._parts:
            return name
        wanted = unquote(name).lower()
        return next((part for part in self._parts if unquote(part).lower() == wanted), name)

    def _override(self, part: str) -> Element:
        types = self.xml(TYPES)
        entry = self._overrides.get(wanted := "/" + part.lower())
        if self._indexed is not types or (entry is not None and entry.getparent() is not types):
            self._indexed, self._overrides = types, {one.get("PartName", "").lower(): one for one in reversed(types)}
        return self._overrides.get(wanted)

    def _default_type(self, part: str) -> str | None:
        extension = part.rpartition(".")[2].lower()
        defaults = self.xml(TYPES).iterchildren(f"{{{_TYPES}}}Default")
        return next((e.get("ContentType") for e in defaults if e.get("Extension", "").lower() == extension), None)

    def _declare(self, tag: str, **attributes: str) -> None:
        types = self.xml(TYPES)
        entry = etree.SubElement(types, f"{{{_TYPES}}}{tag}", attributes)
        if tag == "Default":
            types.insert(0, entry)
        else:
            self._overrides.setdefault(attributes["PartName"].lower(), entry)
