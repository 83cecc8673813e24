"""Text with its styles resolved: run, paragraph, shape, layout, master, then the deck's defaults."""

from collections.abc import Callable
from typing import Any

from .model import Paragraph, Run, TextFrame
from .theme import Theme
from .xml import EMU, MC, TRUE, A, Element, find, local, number

Style = dict[str, Any]
Level = tuple[Style, Style]  # of a paragraph, and of its runs
Linker = Callable[[Element], str | int | None]

ALIGNMENTS = {"l": "left", "ctr": "center", "r": "right", "just": "justify", "dist": "justify", "justLow": "justify"}
ANCHORS = {"t": "top", "ctr": "middle", "b": "bottom"}
AUTOFITS = {"noAutofit": "none", "normAutofit": "shrink", "spAutoFit": "grow"}
INSETS = {"lIns": 91440, "tIns": 45720, "rIns": 91440, "bIns": 45720}
_TEXT, _RUN, _BREAK, _FIELD, _RUN_STYLE = A + "t", A + "r", A + "br", A + "fld", A + "rPr"
_PARAGRAPH_STYLE, _END_STYLE, _LINK = A + "pPr", A + "endParaRPr", A + "hlinkClick"
_DEFAULT_STYLE = A + "defRPr"


class Styles:
    """One layer of the styles for the nine levels of a list, on top of those that it inherits."""

    def __init__(self, theme: Theme, parent: "Styles | None", listing: Element, runs: Style | None = None) -> None:
        self.theme, self._parent, self._listing, self._runs = theme, parent, listing, runs or {}
        self._levels: dict[int, Level] = {}

    def under(self, listing: Element, runs: Style | None = None) -> "Styles":
        """These styles, overridden by a style for every run and then by an `a:lstStyle`."""
        return Styles(self.theme, self, listing, runs) if runs or (listing is not None and len(listing)) else self

    def level(self, level: int) -> Level:
        if (known := self._levels.get(level)) is None:
            if self._parent:
                paragraph, run = self._parent.level(level)
            else:
                paragraph, run = {}, {"font": self.theme.font("+mn-lt"), "color": self.theme.named("tx1")}
            run = run | self._runs
            for name in ("a:defPPr", f"a:lvl{level + 1}pPr"):
                if (properties := find(self._listing, name)) is not None:
                    paragraph = paragraph | _paragraph_style(properties)
                    if (defaults := find(properties, "a:defRPr")) is not None:
                        run = run | run_style(defaults, self.theme)
            known = self._levels[level] = paragraph, run
        return known


def run_style(properties: Element, theme: Theme, linker: Linker | None = None) -> Style:
    """What an `a:rPr` or its like sets."""
    style: Style = {}
    for name, value in properties.items():
        match name:
            case "sz":
                style["size"] = number(value, 1800) / 100
            case "b":
                style["bold"] = value in TRUE
            case "i":
                style["italic"] = value in TRUE
            case "u":
                style["underline"] = value != "none"
            case "strike":
                style["strike"] = value != "noStrike"
            case "cap":
                style["caps"] = value == "all"
            case "baseline":
                style["baseline"] = number(value) / 1000
            case "spc":
                style["spacing"] = number(value) / 100
    for child in properties:
        match local(child):
            case "solidFill" if color := theme.color(child):
                style["color"] = color
            case "gradFill" | "pattFill" if (fill := theme.fill(properties, "")) and fill.colors:
                style["color"] = fill.colors[0]
            case "latin" if typeface := child.get("typeface"):
                style["font"] = theme.font(typeface) or theme.font("+mn-lt")
            case "highlight":
                style["highlight"] = theme.color(child)
            case "hlinkClick" if linker and (link := linker(child)):
                style["link"] = link
                if not any(extension.get("val") == "tx" for extension in child.iter("{*}hlinkClr")):
                    style["color"] = theme.named("hlink")
    return style


def _paragraph_style(properties: Element) -> Style:
    style: Style = {}
    for name, value in properties.items():
        match name:
            case "algn":
                style["align"] = ALIGNMENTS.get(value, "left")
            case "marL":
                style["margin"] = number(value) / EMU
            case "indent":
                style["indent"] = number(value) / EMU
    for child in properties:
        match name := local(child):
            case "buNone":
                style["bullet"] = None
            case "buChar" | "buBlip":
                style["bullet"] = child.get("char") or "•"
            case "buAutoNum":
                style["bullet"] = "number"
            case "lnSpc" | "spcBef" | "spcAft" if len(child):
                amount, exact = number(child[0].get("val")), child[0].tag == A + "spcPts"
                if name == "lnSpc":
                    style["line_spacing"], style["line_height"] = (1, amount / 100) if exact else (amount / 1e5, None)
                else:  # a share of the font's size is held as a negative number until that size is known
                    style["space_before" if name == "spcBef" else "space_after"] = amount / (100 if exact else -1e5)
    return style


def body_style(body: Element) -> Style:
    """What an `a:bodyPr` sets."""
    if body is None:
        return {}
    style = dict(body.items())
    for child in body:
        if autofit := AUTOFITS.get(local(child)):
            style.update(autofit=autofit, scale=child.get("fontScale"), reduction=child.get("lnSpcReduction"))
    return style


def text_frame(body: Element, styles: Styles, settings: Style, linker: Linker | None) -> TextFrame:
    """A `txBody`, given the styles and the `body_style` that hold for it."""
    get = settings.get
    left, top, right, bottom = [number(get(name), default) / EMU for name, default in INSETS.items()]
    return TextFrame(
        [] if body is None else [_paragraph(p, styles, linker) for p in body.iterchildren(A + "p")],
        (left, top, right, bottom),
        ANCHORS.get(get("anchor", ""), "top"),
        get("wrap") != "none",
        get("autofit", "none"),
        number(get("scale"), 1e5) / 1e5,
        number(get("reduction")) / 1e5,
        get("vert", "horz") != "horz",
        int(number(get("numCol"), 1)),
    )


def _paragraph(element: Element, styles: Styles, linker: Linker | None) -> Paragraph:
    first = element[0] if len(element) else None
    own = first if first is not None and first.tag == _PARAGRAPH_STYLE else None
    level = 0 if own is None else min(8, max(0, int(number(own.get("lvl")))))
    style, inherited = styles.level(level)
    if own is not None and len(own) and (default := own.find(_DEFAULT_STYLE)) is not None:
        inherited = inherited | run_style(default, styles.theme)
    runs, end = [], inherited
    for child in element:
        tag = child.tag
        if tag in (_RUN, _BREAK, _FIELD):
            text, run = "\v" if tag == _BREAK else "", inherited
            for piece in child:
                if piece.tag == _TEXT:
                    text = run_text(piece)
                elif piece.tag == _RUN_STYLE and (changes := run_style(piece, styles.theme, linker)):
                    run = inherited | changes
            runs.append(Run(text, **run, field=child.get("type") if tag == _FIELD else None))
        elif tag == _END_STYLE:
            end = inherited | run_style(child, styles.theme)
        elif equation := equation_text(child):
            runs.append(Run(equation, **inherited, field="equation"))
    if own is not None:
        style = style | _paragraph_style(own)
    paragraph = Paragraph(runs, Run("", **end), level, **style)
    if paragraph.space_before < 0:
        paragraph.space_before *= -(runs[0] if runs else paragraph.end).size
    if paragraph.space_after < 0:
        paragraph.space_after *= -(runs[0] if runs else paragraph.end).size
    return paragraph


def run_text(text: Element) -> str:
    """The characters of an `a:t`. A line end inside one does not begin a paragraph."""
    return (text.text or "").replace("\n", "\v")


def equation_text(element: Element) -> str:
    """The characters of an equation among a paragraph's runs, or "" for anything else."""
    if element.tag == MC + "AlternateContent" and len(element):
        element = element[0]
    elif local(element) != "m":
        return ""
    return "".join([run_text(text) for text in element.iter("{*}t")])
