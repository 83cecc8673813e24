"""What python-pptx has no calls for: a theme of our own, footers, split runs, animations, and stable bytes."""

import io
import re
import zipfile
from copy import deepcopy
from random import Random
from typing import Any

from pptx import Presentation
from pptx.enum.dml import MSO_THEME_COLOR
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls, qn
from pptx.util import Pt

from .story import LOOKS

_EFFECT = """<p:par><p:cTn id="0" fill="hold"><p:stCondLst><p:cond delay="indefinite"/></p:stCondLst><p:childTnLst>
<p:par><p:cTn id="0" fill="hold"><p:stCondLst><p:cond delay="0"/></p:stCondLst><p:childTnLst>
<p:par><p:cTn id="0" presetID="1" presetClass="entr" presetSubtype="0" fill="hold" nodeType="clickEffect">
<p:stCondLst><p:cond delay="0"/></p:stCondLst><p:childTnLst><p:set><p:cBhvr><p:cTn id="0" dur="1" fill="hold"/>
<p:tgtEl><p:spTgt spid="{}"/></p:tgtEl><p:attrNameLst><p:attrName>style.visibility</p:attrName></p:attrNameLst>
</p:cBhvr><p:to><p:strVal val="visible"/></p:to></p:set></p:childTnLst></p:cTn></p:par>
</p:childTnLst></p:cTn></p:par></p:childTnLst></p:cTn></p:par>"""
_TIMING = """<p:timing {}><p:tnLst><p:par><p:cTn id="0" dur="indefinite" restart="never" nodeType="tmRoot">
<p:childTnLst><p:seq concurrent="1" nextAc="seek"><p:cTn id="0" dur="indefinite" nodeType="mainSeq">
<p:childTnLst>{}</p:childTnLst></p:cTn>
<p:prevCondLst><p:cond evt="onPrev" delay="0"><p:tgtEl><p:sldTgt/></p:tgtEl></p:cond></p:prevCondLst>
<p:nextCondLst><p:cond evt="onNext" delay="0"><p:tgtEl><p:sldTgt/></p:tgtEl></p:cond></p:nextCondLst>
</p:seq></p:childTnLst></p:cTn></p:par></p:tnLst></p:timing>"""


def new_presentation(random: Random) -> Any:
    """An empty deck whose size, theme and master text styles are drawn from `random`."""
    deck: Any = Presentation()
    master, width = deck.slide_master, random.choice((960, 960, 720))
    for page in (master, *deck.slide_layouts):
        for node in page.element.xpath(".//a:off | .//a:xfrm/a:ext"):
            key = "x" if "x" in node.attrib else "cx"
            node.set(key, str(int(node.get(key)) * width // 720))
    deck.slide_width = Pt(width)
    deck.element.sldSz.attrib.pop("type")
    accents, dark, heading, body = random.choice(LOOKS)
    theme = master.part.part_related_by(RELATIONSHIP_TYPE.THEME)
    text = theme.blob.decode()
    for slot, color in {"dk2": dark, **{f"accent{n}": rgb for n, rgb in enumerate(accents.split(), 1)}}.items():
        text = re.sub(rf'(<a:{slot}>\s*<a:srgbClr val=")\w+', rf"\g<1>{color}", text)
    for slot, font in (("majorFont", heading), ("minorFont", body)):
        text = re.sub(rf'(<a:{slot}>\s*<a:latin typeface=")[^"]+', rf"\g<1>{font}", text)
    theme._blob = text.encode()
    (title,) = master.element.xpath(".//p:titleStyle/a:lvl1pPr")
    title.set("algn", "l")
    title.find(qn("a:defRPr")).set("sz", random.choice(("2800", "3000", "3200")))
    title.find(f".//{qn('a:schemeClr')}").set("val", "tx2")
    for level, run in enumerate(master.element.xpath(".//p:bodyStyle//a:defRPr")):
        run.set("sz", str(max(1400, 2400 - 400 * level)))
    return deck


def add_furniture(slide: Any, footer: str) -> None:
    for slot in slide.slide_layout.placeholders:
        if (kind := slot.element.ph.get("type")) in ("ftr", "sldNum"):
            copy = deepcopy(slot.element)
            copy.nvSpPr.cNvPr.set("id", str(max(map(int, slide.element.xpath("//p:cNvPr/@id"))) + 1))
            slide.shapes.element.append(copy)
            if kind == "ftr":
                slide.shapes[-1].text_frame.text = footer


def write(paragraph: Any, text: str, random: Random, **font: Any) -> None:
    """`*stars*` mark emphasis. Runs are split in mid-word, as spell checks and revisions leave them."""
    for index, part in enumerate(text.split("*")):
        cut = random.randrange(1, len(part)) if len(part) > 3 else 0
        for piece in filter(None, (part[:cut], part[cut:])):
            run = paragraph.add_run()
            run.text = piece
            run.font._element.set("lang", random.choice(("en-GB", "en-US")))
            settings = font | ({"italic": True, "color": MSO_THEME_COLOR.ACCENT_2} if index % 2 else {})
            for name, setting in settings.items():
                if name == "color":
                    run.font.color.theme_color = setting
                else:
                    setattr(run.font, name, setting)


def animate(slide: Any, shapes: list[Any]) -> None:
    """Each shape appears on a click, after a fade into the slide."""
    timing = parse_xml(_TIMING.format(nsdecls("p"), "".join(_EFFECT.format(shape.shape_id) for shape in shapes)))
    for number, node in enumerate(timing.iter(qn("p:cTn")), 1):
        node.set("id", str(number))
    slide.element.extend([parse_xml(f"<p:transition {nsdecls('p')}><p:fade/></p:transition>"), timing])


def to_bytes(deck: Any) -> bytes:
    for link in deck.part.rels.values():
        if link.reltype == RELATIONSHIP_TYPE.NOTES_MASTER:  # python-pptx leaves it unlisted
            listing = (
                f'<p:notesMasterIdLst {nsdecls("p", "r")}><p:notesMasterId r:id="{link.rId}"/></p:notesMasterIdLst>'
            )
            deck.element.sldMasterIdLst.addnext(parse_xml(listing))
    for axis in (
        node
        for part in deck.part.package.iter_parts()
        if hasattr(part, "chart")
        for node in part._element.iter(qn("c:axId"), qn("c:crossAx"))
    ):
        axis.set("val", axis.get("val").lstrip("-"))  # python-pptx's own are negative, which the schema forbids
    deck.save(saved := io.BytesIO())
    return _timeless(saved.getvalue())


def _timeless(data: bytes) -> bytes:
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(packed := io.BytesIO(), "w") as new:
        for name in old.namelist():
            content = _timeless(old.read(name)) if name.endswith(".xlsx") else old.read(name)
            if name == "docProps/core.xml":
                content = re.sub(rb"\d{4}-\d\d-\d\dT[\d:]+Z", b"2024-01-01T00:00:00Z", content)
            new.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()
