"""For the editor's tests: decks are made, and results are read, without the code under test."""

import io
import re
import zipfile

import pptx
from lxml import etree
from PIL import Image
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.util import Pt
from slideproof.documents.deck import Deck, apply_edits, read_deck
from slideproof.documents.deck.lint import structural_faults

P = "http://schemas.openxmlformats.org/presentationml/2006/main"


def png(width=40, height=20, color="red", format="PNG"):
    data = io.BytesIO()
    Image.new("RGB", (width, height), color).save(data, format)
    return data.getvalue()


def sample():
    """1: a title slide. 2: bullets with split runs. 3: shapes, a group, a picture. 4: a table. 5: a chart."""
    deck = pptx.Presentation()
    deck.slides.add_slide(deck.slide_layouts[0])
    bullets, shapes, table, chart = (deck.slides.add_slide(deck.slide_layouts[n]).shapes for n in (1, 5, 5, 5))
    for own, title in ((bullets, "Acme plan"), (shapes, "Shapes"), (table, "Table"), (chart, "Chart")):
        own.title.text = title
    frame = bullets.placeholders[1].text_frame
    for text, bold in (("Sales at Ac", None), ("me", None), (" grew ", None), ("fast", True), (" this year", None)):
        run = frame.paragraphs[0].add_run()
        run.text, run.font.bold = text, bold
    for text, level in (("Europe", 1), ("Costs fell", 0)):
        paragraph = frame.add_paragraph()
        paragraph.text, paragraph.level = text, level
    for name, box in (("a", (50, 150, 100, 50)), ("b", (200, 170, 60, 60)), ("c", (500, 160, 100, 40))):
        shapes.add_shape(1, *map(Pt, box)).name = name
    group = shapes.add_group_shape()
    group.name = "pair"
    for name, x in (("left", 100), ("right", 300)):
        member = group.shapes.add_textbox(Pt(x), Pt(300), Pt(100), Pt(40))
        member.name, member.text = name, f"Acme {name}"
    shapes.add_picture(io.BytesIO(png()), Pt(450), Pt(350), Pt(200), Pt(100)).name = "photo"
    grid = table.add_table(4, 3, Pt(60), Pt(150), Pt(600), Pt(160)).table
    for y, row in enumerate(
        [["Area", "Firm", "Sales"], ["North", "Acme", "1"], ["", "Bolt", "2"], ["South", "Cog", "3"]]
    ):
        for x, text in enumerate(row):
            grid.cell(y, x).text = text
    grid.cell(1, 0).merge(grid.cell(2, 0))
    grid.cell(3, 2).text_frame.paragraphs[0].runs[0].font.italic = True
    data = CategoryChartData(number_format="#,##0.0")
    data.categories = ["Q1", "Q2", "Q3"]
    data.add_series("Sales", [10, 20, 30])
    data.add_series("Costs", [30, 20, 10])
    chart.add_chart(XL_CHART_TYPE.COLUMN_CLUSTERED, Pt(60), Pt(130), Pt(600), Pt(360), data)
    deck.slides[1].notes_slide.notes_text_frame.text = "Thank Acme"
    return saved(deck)


def saved(presentation):
    data = io.BytesIO()
    presentation.save(data)
    return data.getvalue()


def opened(data):
    return pptx.Presentation(io.BytesIO(data))


def parts(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        assert len(set(archive.namelist())) == len(archive.namelist())
        return {name: archive.read(name) for name in archive.namelist()}


def packed(entries):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in entries.items():
            archive.writestr(name, content)
    return data.getvalue()


def patched(data, part, old, new):
    entries = parts(data)
    assert old.encode() in entries[part]
    return packed(entries | {part: entries[part].replace(old.encode(), new.encode(), 1)})


def edited(data, *ops):
    """The deck after the operations, which must leave no new structural fault."""
    deck = Deck(data)
    apply_edits(deck, list(ops))
    result = deck.to_bytes()
    assert {fault.rule for fault in structural_faults(result)} <= {fault.rule for fault in structural_faults(data)}
    return result


def update(slide, key, **changes):
    return {"op": "update", "slide": slide, "shapes": [{"id": key, **changes}]}


def shape(data, slide, key):
    """As `read` gives it, by id or name."""
    shapes = read_deck(Deck(data), [slide], full=True)["slides"][0]["shapes"]
    return next(one for one in shapes if key in (one["id"], one["name"]))


def runs(text_frame):
    return [[(run.text, run.font.bold) for run in paragraph.runs] for paragraph in text_frame.paragraphs]


def chart_of(data, slide=5):
    return [one.chart for one in opened(data).slides[slide - 1].shapes if one.has_chart][-1]


def sheets(chart):
    """The cells of each sheet of a chart's workbook, by address."""
    entries = parts(chart.part.chart_workbook.xlsx_part.blob)
    strings = ["".join(item.itertext()) for item in etree.fromstring(entries["xl/sharedStrings.xml"])]

    def value(cell):
        text = cell.findtext("{*}v")
        return strings[int(text)] if cell.get("t") == "s" else text if cell.get("t") == "str" else float(text)

    names = sorted(name for name in entries if re.fullmatch(r"xl/worksheets/\w+\.xml", name))
    cells = (etree.fromstring(entries[name]).iter("{*}c") for name in names)
    return [{cell.get("r"): value(cell) for cell in own if cell.findtext("{*}v")} for own in cells]


def animated(data, slide, *targets):
    """Each target is the XML of a `p:spTgt`, and appears on a click of its own."""
    start = '<p:stCondLst><p:cond delay="0"/></p:stCondLst>'
    clicks = "".join(
        f'<p:par><p:cTn id="{n}1" fill="hold">{start}<p:childTnLst><p:par><p:cTn id="{n}2" presetID="1"'
        f' presetClass="entr" nodeType="clickEffect">{start}<p:childTnLst><p:set><p:cBhvr><p:cTn id="{n}3" dur="1"/>'
        f"<p:tgtEl>{target}</p:tgtEl></p:cBhvr></p:set></p:childTnLst></p:cTn></p:par></p:childTnLst></p:cTn></p:par>"
        for n, target in enumerate(targets, 1)
    )
    builds = "".join(f'<p:bldP spid="{key}" grpId="0"/>' for key in sorted(set(re.findall(r'spid="(\d+)"', clicks))))
    timing = (
        '<p:timing><p:tnLst><p:par><p:cTn id="1" nodeType="tmRoot"><p:childTnLst><p:seq><p:cTn id="2"'
        f' nodeType="mainSeq"><p:childTnLst>{clicks}</p:childTnLst></p:cTn></p:seq></p:childTnLst></p:cTn></p:par>'
        f"</p:tnLst><p:bldLst>{builds}</p:bldLst></p:timing></p:sld>"
    )
    return patched(data, f"ppt/slides/slide{slide}.xml", "</p:sld>", timing)


SAMPLE = sample()
