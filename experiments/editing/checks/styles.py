"""Colours, outlines and text as they show, through the theme and the chain of inheritance."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from .package import EMU, A, Element, Package, R, find, find_all, first, is_on, name_of, value
from .snapshot import Paragraph, Style

_FILLS = {A + name for name in ("noFill", "solidFill", "gradFill", "blipFill", "pattFill", "grpFill")}
_NAMED = {"black": "000000", "white": "FFFFFF"}
_PLAIN = {"b": "0", "i": "0", "u": "none", "strike": "noStrike", "baseline": "0", "cap": "none", "sz": "1800"}
_FRAME = {"anchor": "t", "wrap": "square", "vert": "horz", "numCol": "1"}
_INSETS = {"lIns": "91440", "rIns": "91440", "tIns": "45720", "bIns": "45720"}


def read_theme(package: Package, master: str, changes: Mapping[str, str]) -> dict[str, str]:
    """Colours, fonts and line widths by the names that slides use."""
    root = next((package.xml(part) for part in package.related(master, "theme")), None)
    slots = find_all(root, "a:themeElements/a:clrScheme/*")
    theme = {name_of(slot): slot[0].get("lastClr", slot[0].get("val", "")).upper() for slot in slots if len(slot)}
    for key, font in (("+mj-lt", "majorFont"), ("+mn-lt", "minorFont")):
        theme[key] = value(root, f"a:themeElements/a:fontScheme/a:{font}/a:latin", "typeface", "")
    for index, line in enumerate(find_all(root, "a:themeElements/a:fmtScheme/a:lnStyleLst/a:ln"), 1):
        theme[f"line {index}"] = line.get("w", "")
    theme |= changes
    aliases = find(package.xml(master), "p:clrMap")
    return theme | {alias: theme.get(slot, "") for alias, slot in (() if aliases is None else aliases.items())}


@dataclass
class Styles:
    """Reads the formatting in one part."""

    package: Package
    part: str
    theme: Mapping[str, str]
    slide_ids: Mapping[str, str]

    def color(self, holder: Element) -> str | None:
        if holder is None or not len(holder):
            return None
        name = holder[0].get("lastClr", holder[0].get("val", ""))
        rgb = self.theme.get(name) or _NAMED.get(name) or name.upper()
        changes = [f"{name_of(change)}={change.get('val')}" for change in holder[0]]
        return " ".join([rgb, *(change for change in changes if change != "alpha=100000")])

    def fill(self, *holders: Element) -> str | None:
        """Of the first holder that sets one."""
        for holder in holders:
            for child in () if holder is None else holder:
                if child.tag == A + "solidFill":
                    return self.color(child)
                if child.tag in _FILLS:
                    return "none" if child.tag == A + "noFill" else self.package.digest(self.part, [child])
        return None

    def themed(self, reference: Element) -> str:
        """What a shape's style gives it."""
        return "none" if reference is None or reference.get("idx") == "0" else self.color(reference) or "none"

    def line(self, lines: Sequence[Element], reference: Element = None) -> Style:
        line = first(*lines)
        if (color := self.fill(*lines) or self.themed(reference)) == "none":
            return {"color": "none", "width": None, "dash": "solid", "head": "none", "tail": "none"}
        themed = None if reference is None else self.theme.get(f"line {reference.get('idx')}")
        width = next((one.get("w") for one in lines if one is not None and one.get("w")), themed or 9525)
        ends = {end: value(line, f"a:{end}End", "type", "none") for end in ("head", "tail")}
        dash = value(line, "a:prstDash", default="solid")
        return {"color": color, "width": round(float(width) / EMU, 2), "dash": dash, **ends}

    def link(self, holder: Element) -> str | None:
        if (click := find(holder, "a:hlinkClick")) is None:
            return None
        if not (link := self.package.links(self.part).get(click.get(R + "id"))):
            return click.get("action")
        if link.external:
            return link.target
        return f"slide id {self.slide_ids[link.target]}" if link.target in self.slide_ids else None

    def paragraphs(self, body: Element, lists: Sequence[Element] = (), reference: Element = None) -> list[Paragraph]:
        """`lists` are the list styles that `body` inherits, nearest first, and `reference` is its shape's font."""
        found = [self._paragraph(one, [find(body, "a:lstStyle"), *lists], reference) for one in find_all(body, "a:p")]
        while found and not found[-1].text.strip():
            found.pop()
        return found

    def _paragraph(self, paragraph: Element, lists: Sequence[Element], reference: Element) -> Paragraph:
        own = paragraph.find(A + "pPr")
        level = 0 if own is None else int(own.get("lvl", 0))
        levels = [None if one is None else one.find(f"{A}lvl{level + 1}pPr") for one in lists]
        chain = [one for one in (own, *levels) if one is not None]
        defaults = [found for one in chain if (found := one.find(A + "defRPr")) is not None]
        near = find(own, "a:defRPr"), find(levels[0], "a:defRPr")
        text, styles = "", []
        for run in paragraph:
            if (kind := name_of(run)) in ("r", "br", "fld"):
                words = {"br": "\v", "fld": "\ufffc"}.get(kind) or run.findtext(A + "t") or ""
                properties = run.find(A + "rPr")
                style = self.run([properties, *defaults], self.fill(properties, *near) or self.color(reference))
                text, styles = text + words, styles + [style] * len(words)
        return Paragraph(text, styles, {"level": level, **_format(chain)})

    def run(self, chain: Sequence[Element], color: str | None = None) -> Style:
        chain = [one for one in chain if one is not None]
        set_to = _inherited(chain, _PLAIN)
        font = next((face.get("typeface") for one in chain if (face := one.find(A + "latin")) is not None), "+mn-lt")
        return {
            "font": self.theme.get(font, font),
            "size": float(set_to["sz"]) / 100,
            "bold": is_on(set_to["b"]),
            "italic": is_on(set_to["i"]),
            "color": color or self.fill(*chain) or self.theme.get("tx1"),
            "underline": set_to["u"] != "none",
            "effect": (set_to["strike"], set_to["baseline"], set_to["cap"]),
            "highlight": self.color(first(*(one.find(A + "highlight") for one in chain))),
            "link": self.link(chain[0]) if chain else None,
        }


def read_frame(bodies: Sequence[Element]) -> Style:
    chain = [found for body in bodies if (found := find(body, "a:bodyPr")) is not None]
    fits = [name_of(child) for one in chain for child in one if name_of(child).lower().endswith("autofit")]
    return {**_inherited(chain, _FRAME | _INSETS), "autofit": fits[0] if fits else "noAutofit"}


def _inherited(chain: Sequence[Element], defaults: Mapping[str, str]) -> dict[str, str]:
    found = dict(defaults)
    for element in reversed(chain):
        found.update(pair for pair in element.items() if pair[0] in defaults)
    return found


def _format(chain: Sequence[Element]) -> Style:
    set_to = _inherited(chain, {"algn": "l", "marL": "0", "indent": "0"})
    children = {}
    for child in (child for one in reversed(chain) for child in one):
        name = name_of(child)
        children["bullet" if name in ("buNone", "buChar", "buAutoNum", "buBlip") else name] = child
    bullet = children.get("bullet")
    mark = None if bullet is None or name_of(bullet) == "buNone" else bullet.get("char") or name_of(bullet)
    spacing = [value(children.get(name), "*") for name in ("lnSpc", "spcBef", "spcAft")]
    return {
        "align": set_to["algn"],
        "bullet": "number" if mark == "buAutoNum" else mark,
        "indent": (set_to["marL"], set_to["indent"]),
        "spacing": (spacing[0] or "100000", spacing[1] or "0", spacing[2] or "0"),
    }
