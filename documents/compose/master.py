"""An empty 16:9 deck whose theme, master and layouts are made from a `Theme`."""

import io
import zipfile
from collections.abc import Iterable
from html import escape

from .layouts import HEIGHT, WIDTH, Box, Layout, Ornament, Slot, theme_layouts
from .theme import Theme

_OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_PACKAGE = "http://schemas.openxmlformats.org/package/2006"
_DRAWING = 'xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main"'
_NAMESPACES = f'{_DRAWING} xmlns:r="{_OFFICE}" xmlns:p="http://schemas.openxmlformats.org/presentationml/2006/main"'
_TYPE = "application/vnd.openxmlformats-officedocument."
_FIRST_MASTER_ID = 2**31
# A role keeps its index in every layout, so that text follows when a user switches layouts.
_INDEXES = {"subtitle": 1, "body": 1, "exhibit": 2, "number": 12, "label": 13, "source": 14}
_PLACEHOLDERS = {"title": "title", "subtitle": "subTitle", "number": "sldNum", "exhibit": "obj"}


def blank_deck(theme: Theme) -> bytes:
    layouts = list(theme_layouts(theme).values())
    names = [f"slideLayouts/slideLayout{number}.xml" for number in range(1, len(layouts) + 1)]
    master = "slideMasters/slideMaster1.xml"
    typed = {
        "presentation.xml": ("presentationml.presentation.main", _presentation()),
        "theme/theme1.xml": ("theme", _theme(theme)),
        master: ("presentationml.slideMaster", _master(layouts, theme)),
        **{n: ("presentationml.slideLayout", _layout(item, theme)) for n, item in zip(names, layouts, strict=True)},
    }
    overrides = "".join(f'<Override PartName="/ppt/{n}" ContentType="{_TYPE}{t}+xml"/>' for n, (t, _) in typed.items())
    parts = {
        "[Content_Types].xml": f'<Types xmlns="{_PACKAGE}/content-types"><Default Extension="xml" '
        'ContentType="application/xml"/><Default Extension="rels" '
        f'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>{overrides}</Types>',
        "_rels/.rels": _relationships([("officeDocument", "ppt/presentation.xml")]),
        "ppt/_rels/presentation.xml.rels": _relationships([("slideMaster", master), ("theme", "theme/theme1.xml")]),
        "ppt/slideMasters/_rels/slideMaster1.xml.rels": _relationships(
            [*(("slideLayout", f"../{name}") for name in names), ("theme", "../theme/theme1.xml")]
        ),
        **{f"ppt/{n.replace('/', '/_rels/')}.rels": _relationships([("slideMaster", f"../{master}")]) for n in names},
        **{f"ppt/{name}": xml for name, (_, xml) in typed.items()},
    }
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as package:
        for name, xml in parts.items():
            package.writestr(zipfile.ZipInfo(name), '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n' + xml)
    return buffer.getvalue()


def is_dark(colour: str) -> bool:
    red, green, blue = bytes.fromhex(colour)
    return 0.299 * red + 0.587 * green + 0.114 * blue < 140


def scheme_colour(name: str, theme: Theme) -> str:
    """The theme slot that holds one of our colours, so that a deck recolours when its theme does."""
    if name == "on_cover":
        return "tx1" if is_dark(theme.cover) == is_dark(theme.background) else "bg1"
    slots = {"background": "bg1", "text": "tx1", "surface": "bg2", "cover": "tx2", "accent": "accent1"}
    return {**slots, "accent2": "accent5", "muted": "accent6"}[name]


def _relationships(targets: Iterable[tuple[str, str]]) -> str:
    rows = (f'<Relationship Id="rId{i}" Type="{_OFFICE}/{k}" Target="{t}"/>' for i, (k, t) in enumerate(targets, 1))
    return f'<Relationships xmlns="{_PACKAGE}/relationships">{"".join(rows)}</Relationships>'


def _presentation() -> str:
    return (
        f'<p:presentation {_NAMESPACES}><p:sldMasterIdLst><p:sldMasterId id="{_FIRST_MASTER_ID}" r:id="rId1"/>'
        f'</p:sldMasterIdLst><p:sldSz cx="{_emu(WIDTH)}" cy="{_emu(HEIGHT)}"/><p:notesSz cx="6858000" cy="9144000"/>'
        f"<p:defaultTextStyle>{_plain_style()}</p:defaultTextStyle></p:presentation>"
    )


def _plain_style() -> str:
    return (
        '<a:lvl1pPr><a:defRPr sz="1800"><a:solidFill><a:schemeClr val="tx1"/></a:solidFill>'
        '<a:latin typeface="+mn-lt"/><a:ea typeface="+mn-ea"/></a:defRPr></a:lvl1pPr>'
    )


def _theme(theme: Theme) -> str:
    pairs = [theme.text, theme.background, theme.cover, theme.surface]
    if is_dark(theme.background):
        pairs = [theme.background, theme.text, theme.surface, theme.cover]
    values = [*pairs, theme.accent, *theme.series, theme.accent2, theme.muted, theme.accent, theme.muted]
    names = ["dk1", "lt1", "dk2", "lt2", *(f"accent{n}" for n in range(1, 7)), "hlink", "folHlink"]
    colours = "".join(f'<a:{n}><a:srgbClr val="{v.upper()}"/></a:{n}>' for n, v in zip(names, values, strict=True))
    scripts = {"Hans": "Microsoft YaHei", "Hant": "Microsoft JhengHei", "Jpan": "Yu Gothic", "Hang": "Malgun Gothic"}
    others = "".join(f'<a:font script="{script}" typeface="{face}"/>' for script, face in scripts.items())
    fonts = "".join(
        f'<a:{kind}Font><a:latin typeface="{escape(font)}"/><a:ea typeface=""/><a:cs typeface=""/>'
        f"{others}</a:{kind}Font>"
        for kind, font in (("major", theme.heading_font), ("minor", theme.body_font))
    )
    fill = '<a:solidFill><a:schemeClr val="phClr"/></a:solidFill>'
    lines = "".join(f'<a:ln w="{width}">{fill}</a:ln>' for width in (6350, 12700, 19050))
    return (
        f'<a:theme {_DRAWING} name="slideproof"><a:themeElements><a:clrScheme name="slideproof">{colours}</a:clrScheme>'
        f'<a:fontScheme name="slideproof">{fonts}</a:fontScheme><a:fmtScheme name="slideproof">'
        f"<a:fillStyleLst>{fill * 3}</a:fillStyleLst><a:lnStyleLst>{lines}</a:lnStyleLst>"
        f"<a:effectStyleLst>{'<a:effectStyle><a:effectLst/></a:effectStyle>' * 3}</a:effectStyleLst>"
        f"<a:bgFillStyleLst>{fill * 3}</a:bgFillStyleLst></a:fmtScheme></a:themeElements></a:theme>"
    )


def _master(layouts: list[Layout], theme: Theme) -> str:
    usual = next(layout for layout in layouts if layout.name == "Title and Content")
    title, body = usual["title"], usual["body"]
    shapes = [_placeholder(slot, n, theme) for n, slot in enumerate((title, body, usual["number"]), 2)]
    back, fore = ("dk", "lt") if is_dark(theme.background) else ("lt", "dk")
    accents = " ".join(f'accent{n}="accent{n}"' for n in range(1, 7))
    ids = "".join(f'<p:sldLayoutId id="{_FIRST_MASTER_ID + n}" r:id="rId{n}"/>' for n in range(1, len(layouts) + 1))
    levels = "".join(_level(body, theme, level) for level in range(1, 6))
    return (
        f"<p:sldMaster {_NAMESPACES}><p:cSld>{_background('background', theme)}{_tree(shapes)}</p:cSld>"
        f'<p:clrMap bg1="{back}1" tx1="{fore}1" bg2="{back}2" tx2="{fore}2" {accents} hlink="hlink" '
        f'folHlink="folHlink"/><p:sldLayoutIdLst>{ids}</p:sldLayoutIdLst><p:txStyles>'
        f"<p:titleStyle>{_level(title, theme)}</p:titleStyle><p:bodyStyle>{levels}</p:bodyStyle>"
        f"<p:otherStyle>{_plain_style()}</p:otherStyle></p:txStyles></p:sldMaster>"
    )


def _layout(layout: Layout, theme: Theme) -> str:
    is_cover = bool(layout.all("subtitle"))
    shapes = [_ornament(ornament, n, theme) for n, ornament in enumerate(layout.ornaments, 2)]
    shapes += [_placeholder(slot, n, theme, is_cover) for n, slot in enumerate(layout.slots, 2 + len(shapes))]
    kind = 'type="title"' if is_cover else 'userDrawn="1"'
    background = _background(layout.background, theme) if layout.background else ""
    return (
        f'<p:sldLayout {_NAMESPACES} {kind} preserve="1"><p:cSld name="{layout.name}">{background}{_tree(shapes)}'
        "</p:cSld><p:clrMapOvr><a:masterClrMapping/></p:clrMapOvr></p:sldLayout>"
    )


def _tree(shapes: list[str]) -> str:
    group = '<p:nvGrpSpPr><p:cNvPr id="1" name=""/><p:cNvGrpSpPr/><p:nvPr/></p:nvGrpSpPr><p:grpSpPr/>'
    return f"<p:spTree>{group}{''.join(shapes)}</p:spTree>"


def _background(colour: str, theme: Theme) -> str:
    return f"<p:bg><p:bgPr>{_fill(colour, theme)}<a:effectLst/></p:bgPr></p:bg>"


def _placeholder(slot: Slot, shape_id: int, theme: Theme, is_cover: bool = False) -> str:
    kind = "ctrTitle" if is_cover and slot.role == "title" else _PLACEHOLDERS.get(slot.role, "body")
    index = "" if slot.role == "title" else f' idx="{_INDEXES.get(slot.role, 20 + shape_id)}"'
    text = f'<a:r><a:rPr lang="en-US"/><a:t>{slot.name}</a:t></a:r>'
    if slot.role == "number":
        text = '<a:fld id="{B6F15528-21DE-4FAA-801E-634DDDAF4B2B}" type="slidenum"><a:t>‹#›</a:t></a:fld>'
    insets = " ".join(f'{side}Ins="{_emu(slot.inset)}"' for side in "ltrb")
    return (
        f'<p:sp><p:nvSpPr><p:cNvPr id="{shape_id}" name="{slot.name}"/><p:cNvSpPr><a:spLocks noGrp="1"/></p:cNvSpPr>'
        f'<p:nvPr><p:ph type="{kind}"{index}/></p:nvPr></p:nvSpPr><p:spPr>{_frame(slot.box)}{_RECTANGLE}'
        f"{_fill(slot.fill, theme) if slot.fill else ''}</p:spPr><p:txBody>"
        f'<a:bodyPr wrap="square" {insets} anchor="{slot.anchor}"><a:normAutofit/></a:bodyPr>'
        f"<a:lstStyle>{_level(slot, theme)}</a:lstStyle><a:p>{text}</a:p></p:txBody></p:sp>"
    )


def _level(slot: Slot, theme: Theme, level: int = 1) -> str:
    indent = _emu(slot.indent)
    tint = f"<a:buClr>{_colour('accent2' if slot.colour == 'on_cover' else 'accent', theme)}</a:buClr>"
    marker = {
        "": "<a:buNone/>",
        "bullet": f'{tint}<a:buFont typeface="Arial"/><a:buChar char="•"/>',
        "number": f'{tint}<a:buFont typeface="+mj-lt"/><a:buAutoNum type="arabicPeriod"/>',
    }[slot.marker]
    face = "mj" if slot.role == "title" else "mn"
    capitals = ' cap="all" spc="120"' if slot.capitals else ""
    return (
        f'<a:lvl{level}pPr marL="{indent * level}" indent="{-indent}" algn="{"r" if slot.role == "number" else "l"}">'
        f'<a:lnSpc><a:spcPct val="{round(slot.leading * 100_000)}"/></a:lnSpc>'
        f'<a:spcBef><a:spcPts val="{1000 if slot.marker else 0}"/></a:spcBef>{marker}'
        f'<a:defRPr sz="{round(slot.size * 100)}" b="{slot.bold:d}"{capitals}>{_fill(slot.colour, theme)}'
        f'<a:latin typeface="+{face}-lt"/><a:ea typeface="+{face}-ea"/></a:defRPr></a:lvl{level}pPr>'
    )


_RECTANGLE = '<a:prstGeom prst="rect"><a:avLst/></a:prstGeom>'
_QUARTER = (
    '<a:custGeom><a:avLst/><a:gdLst/><a:ahLst/><a:cxnLst/><a:rect l="0" t="0" r="r" b="b"/><a:pathLst>'
    '<a:path w="1000" h="1000"><a:moveTo><a:pt x="0" y="1000"/></a:moveTo><a:cubicBezTo><a:pt x="0" y="448"/>'
    '<a:pt x="448" y="0"/><a:pt x="1000" y="0"/></a:cubicBezTo><a:lnTo><a:pt x="1000" y="1000"/></a:lnTo><a:close/>'
    "</a:path></a:pathLst></a:custGeom>"
)


def _ornament(ornament: Ornament, shape_id: int, theme: Theme) -> str:
    fill, text = _fill(ornament.colour, theme, ornament.opacity), ""
    if ornament.text:
        text = (
            '<p:txBody><a:bodyPr lIns="0" rIns="0" anchor="ctr"/><a:lstStyle/><a:p><a:r>'
            f'<a:rPr lang="en-US" sz="4400" b="1">{fill}<a:latin typeface="+mj-lt"/></a:rPr>'
            f"<a:t>{ornament.text}</a:t></a:r></a:p></p:txBody>"
        )
        fill = "<a:noFill/>"
    outline = _QUARTER if ornament.shape == "quarter" else _RECTANGLE
    return (
        f'<p:sp><p:nvSpPr><p:cNvPr id="{shape_id}" name="Ornament {shape_id}"/><p:cNvSpPr/><p:nvPr userDrawn="1"/>'
        f"</p:nvSpPr><p:spPr>{_frame(ornament.box)}{outline}{fill}<a:ln><a:noFill/></a:ln></p:spPr>{text}</p:sp>"
    )


def _frame(box: Box) -> str:
    x, y, width, height = map(_emu, (box.x0, box.y0, box.width, box.height))
    return f'<a:xfrm><a:off x="{x}" y="{y}"/><a:ext cx="{width}" cy="{height}"/></a:xfrm>'


def _fill(name: str, theme: Theme, opacity: float = 1.0) -> str:
    return f"<a:solidFill>{_colour(name, theme, opacity)}</a:solidFill>"


def _colour(name: str, theme: Theme, opacity: float = 1.0) -> str:
    alpha = f'<a:alpha val="{round(opacity * 100_000)}"/>' if opacity < 1 else ""
    return f'<a:schemeClr val="{scheme_colour(name, theme)}">{alpha}</a:schemeClr>'


def _emu(points: float) -> int:
    return round(points * 12700)
