"""A second solution to editing tasks, in python-pptx. It sees what any agent sees: the files and the instruction.

Where it can, it goes another way than our tools do: it rebuilds shapes, splits runs anew, or edits the master.
"""

import io
import re
from copy import deepcopy

from pptx import Presentation
from pptx.chart.data import CategoryChartData
from pptx.dml.color import RGBColor
from pptx.enum.chart import XL_CHART_TYPE, XL_LABEL_POSITION, XL_LEGEND_POSITION
from pptx.enum.shapes import MSO_CONNECTOR, MSO_SHAPE
from pptx.enum.text import PP_ALIGN
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls, qn
from pptx.text.text import _Paragraph, _Run
from pptx.util import Inches, Pt

from .near_misses import saved

_SLIDE = re.compile(r'slide (\d+)(?! of other)(?!\d)|the slide titled "([^"]+)"', re.I)
_CHARTS = {"column": XL_CHART_TYPE.COLUMN_CLUSTERED, "line": XL_CHART_TYPE.LINE_MARKERS, "pie": XL_CHART_TYPE.PIE}


def solve_with_pptx(task):
    """None for a kind that has no solution here."""
    if not hasattr(Solutions, task.kind):
        return None
    solutions = Solutions(task.instruction, task.files)
    getattr(solutions, task.kind)()
    return saved(solutions.deck)


def xml(text):
    return parse_xml(re.sub(r"^<(\w:\w+)", rf"<\1 {nsdecls('a', 'c', 'p')}", text))


def remove(element):
    element.getparent().remove(element)


def retype(paragraph, text):
    first, *rest = paragraph.runs
    first.text = text
    for run in rest:
        remove(run._r)


def letters(paragraph, phrase):
    """One run for each letter of the phrase."""
    for run in paragraph.runs:
        for letter in run.text:
            run._r.addprevious(copy := deepcopy(run._r))
            _Run(copy, paragraph).text = letter
        remove(run._r)
    return paragraph.runs[paragraph.text.index(phrase) :][: len(phrase)]


def paragraphs(*slides):
    pages = [*slides, *(slide.notes_slide for slide in slides if slide.has_notes_slide)]
    return [_Paragraph(one, page.shapes) for page in pages for one in page.element.iter(qn("a:p"))]


def rename(slides, old, new):
    for paragraph in paragraphs(*slides):
        while old in paragraph.text:
            first, *rest = letters(paragraph, old)
            first.text = new
            for run in rest:
                remove(run._r)


def chart_data(categories, series):
    data = CategoryChartData()
    data.categories = categories
    for name, values in series.items():
        data.add_series(name, values)
    return data


def data_of(chart):
    return list(chart.plots[0].categories), {series.name: list(series.values) for series in chart.series}


def texts(table):
    return [[cell.text for cell in row.cells] for row in table.rows]


def fill_row(row, values):
    for cell, text in zip(row.cells, values, strict=True):
        retype(cell.text_frame.paragraphs[0], text)


def first_with(slide, attribute):
    return next(shape for shape in slide.shapes if getattr(shape, attribute, False))


class Solutions:
    def __init__(self, instruction, files):
        self.files, self.deck = files, Presentation(io.BytesIO(files["deck.pptx"]))
        self.other = Presentation(io.BytesIO(files["other.pptx"])) if "other.pptx" in files else None
        self.all = list(self.deck.slides)
        self.slides = [
            self.all[int(number) - 1] if number else next(one for one in self.all if one.shapes.title.text == title)
            for number, title in _SLIDE.findall(instruction)
            if number or any(one.shapes.title.text == title for one in self.all)
        ]
        self.slide = self.slides[0] if self.slides else None
        self.text = _SLIDE.sub(lambda found: "" if self.slides else found[0], instruction)
        self.quotes = re.findall(r'"([^"]*)"', self.text)
        self.color = next(map(RGBColor.from_string, re.findall(r"#(\w{6})", self.text)), None)
        self.numbers = [float(one) for one in re.findall(r"\d+(?:\.\d+)?", re.sub(r'"[^"]*"|#\w{6}', "", self.text))]
        self.rows = [line.split(" | ") for line in instruction.splitlines()[1:]]

    @property
    def body(self):
        return self.slide.placeholders[1].text_frame

    @property
    def table(self):
        return first_with(self.slide, "has_table").table

    @property
    def chart(self):
        return first_with(self.slide, "has_chart").chart

    @property
    def shape(self):
        if found := re.search(r"the (picture|group|table|chart)\b", self.text):
            return next(shape for shape in self.slide.shapes if shape.shape_type.name == found[1].upper())
        return self._box(self.quotes[0])

    def _box(self, text):
        shapes = [one for shape in self.slide.shapes for one in getattr(shape, "shapes", [shape])]
        return next(shape for shape in shapes if getattr(shape, "text", None) == text)

    def _point(self, text):
        return next(paragraph for paragraph in paragraphs(self.slide) if text in paragraph.text)

    def _row(self, label):
        return next(row for row in self.table.rows if row.cells[0].text == label)

    def _new(self, layout, title, at=None):
        slide = self.deck.slides.add_slide(self.deck.slide_layouts.get_by_name(layout))
        slide.shapes.title.text = title
        self._place(slide, at)
        return slide

    def _place(self, slide, at):
        listing = self.deck.element.sldIdLst
        listing.insert(len(listing) if at is None else at, listing[self.deck.slides.index(slide)])

    def _content_box(self):
        return Inches(0.6), Inches(1.7), self.deck.slide_width - Inches(1.2), Inches(4.8)

    def _copy(self, source, at):
        slide = self._new(source.slide_layout.name, "", at)
        for shape in list(slide.shapes):
            remove(shape.element)
        for shape in source.shapes:
            self._copy_shape(shape, slide)
        slide.element.extend(deepcopy(one) for one in source.element.xpath("p:transition | p:timing"))
        if source.has_notes_slide:
            slide.notes_slide.notes_text_frame.text = source.notes_slide.notes_text_frame.text
        return slide

    def _copy_shape(self, shape, slide):
        slide.shapes.element.append(copy := deepcopy(shape.element))
        if hasattr(shape, "image"):
            copy.blipFill[0].set(qn("r:embed"), slide.part.get_or_add_image_part(io.BytesIO(shape.image.blob))[1])
        if getattr(shape, "has_chart", False):
            key = slide.part.add_chart_part(XL_CHART_TYPE.PIE, chart_data(*data_of(shape.chart)))
            space = slide.part.related_part(key)._element
            space[:-1] = [deepcopy(one) for one in shape.chart._chartSpace[:-1]]
            next(copy.iter(qn("c:chart"))).set(qn("r:id"), key)

    def _drop(self, slide):
        entry = self.deck.element.sldIdLst[self.deck.slides.index(slide)]
        self.deck.part.drop_rel(entry.rId)
        remove(entry)

    def _series_given(self):
        head, *lines = self.text.partition("The categories are")[2].splitlines()
        series = {line.split('"')[1]: [int(one) for one in line.split(": ")[1].split(", ")] for line in lines}
        return chart_data(re.findall(r'"([^"]*)"', head), series)

    def _set_value(self, chart):
        categories, series = data_of(chart)
        series[self.quotes[-2]][categories.index(self.quotes[-1])] = self.numbers[-1]
        chart.replace_data(chart_data(categories, series))

    def retitle(self):
        retype(self.slide.shapes.title.text_frame.paragraphs[0], self.quotes[0])

    def replace_text(self):
        rename(self.slides or self.all, *self.quotes)

    replace_on_one_slide = replace_text

    def add_bullet(self):
        self.body._txBody.append(deepcopy(self.body.paragraphs[-1]._p))
        retype(self.body.paragraphs[-1], self.quotes[0])

    def insert_bullet(self):
        model = self._point(self.quotes[1])._p
        model.addnext(copy := deepcopy(model))
        retype(_Paragraph(copy, None), self.quotes[0])

    def delete_bullet(self):
        remove(self._point(self.quotes[0])._p)

    def move_bullet(self):
        self.body.paragraphs[0]._p.addprevious(self._point(self.quotes[0])._p)

    def indent_bullet(self):
        self._point(self.quotes[0]).level += 1

    def number_list(self):
        for paragraph in self.body.paragraphs:
            paragraph._p.get_or_add_pPr().append(xml('<a:buAutoNum type="arabicParenR"/>'))

    def bold_phrase(self):
        for run in letters(self._point(self.quotes[0]), self.quotes[0]):
            run.font.bold = True

    def color_phrase(self):
        for run in letters(self._point(self.quotes[0]), self.quotes[0]):
            run.font.color.rgb = self.color

    def link_phrase(self):
        for run in letters(self._point(self.quotes[0]), self.quotes[0]):
            run.hyperlink.address = re.search(r"https\S+", self.text)[0]

    def change_font(self):
        for run in (run for paragraph in self.body.paragraphs for run in paragraph.runs):
            run.font.name = self.quotes[0]

    def resize_titles(self):
        self.deck.slide_master.element.xpath(".//p:titleStyle//a:defRPr")[0].set("sz", f"{self.numbers[0]:.0f}00")

    def align_title(self):
        self.slide.shapes.title.text_frame.paragraphs[0].alignment = PP_ALIGN.CENTER

    def set_notes(self):
        self.slide.notes_slide.notes_text_frame.text = self.quotes[0]

    def extend_notes(self):
        self.slide.notes_slide.notes_text_frame.text += f"\n{self.quotes[0]}"

    def strip_notes(self):
        for slide in self.all:
            for link in list(slide.part.rels.values()):
                if link.reltype == RELATIONSHIP_TYPE.NOTES_SLIDE:
                    slide.part.rels.pop(link.rId)

    def change_footer(self):
        for shape in (one for slide in self.all for one in slide.placeholders if one.element.ph.get("type") == "ftr"):
            shape.text = self.quotes[0]

    def move_shape(self):
        way, far = re.search(r"(left|right|up|down) by (a quarter|half|an)", self.text).groups()
        shape, step = self.shape, Inches({"a quarter": 0.25, "half": 0.5, "an": 1}[far])
        shape.left += {"left": -step, "right": step}.get(way, 0)
        shape.top += {"up": -step, "down": step}.get(way, 0)

    move_group = move_shape

    def resize_picture(self):
        shape, width = self.shape, Inches(self.numbers[0])
        shape.width, shape.height = width, shape.height * width // shape.width

    def fill_shape(self):
        self.shape.fill.fore_color.rgb = self.color

    def outline_shape(self):
        self.shape.line.color.rgb, self.shape.line.width = self.color, Pt(self.numbers[0])

    def rotate_shape(self):
        self.shape.rotation = -self.numbers[0]

    def delete_shape(self):
        remove(self.shape.element)

    def delete_animated_shape(self):
        clicks = f".//p:cTn[@nodeType='mainSeq']/p:childTnLst/p:par[.//p:spTgt/@spid='{self.shape.shape_id}']"
        remove(*self.slide.element.xpath(clicks))
        self.delete_shape()

    def duplicate_shape(self):
        self.shape.element.addnext(copy := deepcopy(self.shape.element))
        copy.nvSpPr.cNvPr.set("id", "99")
        copy.y += copy.cy + Pt(18)

    def align_shapes(self):
        boxes = list(map(self._box, self.quotes))
        for box in boxes:
            box.top = min(one.top for one in boxes)

    def distribute_shapes(self):
        boxes = list(map(self._box, self.quotes))
        for index, box in enumerate(boxes):
            box.left = boxes[0].left + (boxes[-1].left - boxes[0].left) * index // (len(boxes) - 1)

    def bring_to_front(self):
        self.slide.shapes.element.append(self.shape.element)

    def group_shapes(self):
        self.slide.shapes.add_group_shape(list(map(self._box, reversed(self.quotes))))

    def ungroup_shapes(self):
        group = self.shape
        frame = group.element.xfrm
        scale = group.height / frame.chExt.cy
        for member in list(group.shapes):
            member.element.y = group.top + round((member.top - frame.chOff.y) * scale)
            member.height = round(member.height * scale)
            group.element.addprevious(member.element)
        remove(group.element)

    def edit_in_group(self):
        retype(self.shape.text_frame.paragraphs[0], self.quotes[1])

    def connect_shapes(self):
        line = self.slide.shapes.add_connector(MSO_CONNECTOR.ELBOW, 0, 0, 0, 0)
        line.begin_connect(self._box(self.quotes[0]), 3)
        line.end_connect(self._box(self.quotes[1]), 1)
        line.line._get_or_add_ln().append(xml('<a:tailEnd type="triangle"/>'))

    def add_text_box(self):
        box = self.slide.shapes.add_textbox(*map(Inches, self.numbers[-2:]), Inches(2), Inches(0.3))
        box.text = self.quotes[0]
        box.text_frame.paragraphs[0].runs[0].font.size = Pt(self.numbers[0])

    def add_shape(self):
        oval = self.slide.shapes.add_shape(MSO_SHAPE.OVAL, *map(Inches, (*self.numbers[-2:], 2, 1)))
        oval.text = self.quotes[0]
        oval.fill.solid()
        oval.fill.fore_color.rgb = self.color

    def add_picture(self):
        self.slide.shapes.add_picture(io.BytesIO(self.files["photo.png"]), *map(Inches, (*self.numbers[-2:], 2)))

    def replace_picture(self):
        old = self.shape
        new = self.slide.shapes.add_picture(io.BytesIO(self.files["photo.png"]), old.left, old.top, old.width)
        new.element.spPr.append(old.line._ln)
        remove(old.element)

    def describe_picture(self):
        self.shape.element.nvPicPr.cNvPr.set("descr", self.quotes[0])

    def edit_cell(self):
        cell = self._row(self.quotes[0]).cells[texts(self.table)[0].index(self.quotes[1])]
        retype(cell.text_frame.paragraphs[0], f"{self.numbers[0]:.0f}")

    def add_table_rows(self):
        for values in self.rows:
            self.table._tbl.append(deepcopy(self.table._tbl[-1]))
            fill_row(list(self.table.rows)[-1], values)

    def insert_table_row(self):
        row = self._row(self.quotes[0])
        row._tr.addprevious(deepcopy(row._tr))
        fill_row(row, self.rows[0])

    def insert_row_in_merge(self):
        row = self._row(self.quotes[0])
        row._tr.addnext(copy := deepcopy(row._tr.getnext()))
        row.cells[0]._tc.rowSpan += 1
        for cell, text in zip(copy.tc_lst[1:], self.rows[0], strict=True):
            retype(_Paragraph(cell.txBody.p_lst[0], None), text)

    def delete_table_row(self):
        remove(self._row(self.quotes[0])._tr)

    def add_table_column(self):
        table = self.table
        table._tbl.tblGrid.append(deepcopy(table._tbl.tblGrid[-1]))
        for row, text in zip(table.rows, [self.quotes[0], *(f"{one:.0f}" for one in self.numbers)], strict=True):
            row._tr.append(deepcopy(row._tr[-1]))
            retype(list(row.cells)[-1].text_frame.paragraphs[0], text)
        for column in table.columns:
            column.width = column.width * 4 // 5

    def delete_table_column(self):
        at, table = texts(self.table)[0].index(self.quotes[0]), self.table._tbl
        for line in (table.tblGrid, *table.tr_lst):
            del line[at]

    def merge_cells(self):
        _, first, *rest = self._row(self.quotes[0]).cells
        for cell in rest:
            cell.text = ""
        first.merge(rest[-1])
        retype(first.text_frame.paragraphs[0], self.quotes[1])

    def split_cells(self):
        self._row(self.quotes[0]).cells[0].split()

    def highlight_row(self):
        for cell in self._row(self.quotes[0]).cells:
            cell.fill.solid()
            cell.fill.fore_color.rgb = self.color
            for run in cell.text_frame.paragraphs[0].runs:
                run.font.bold = True

    def sort_table(self):
        at = texts(self.table)[0].index(self.quotes[0])
        for row in sorted(list(self.table.rows)[1:], key=lambda row: -int(row.cells[at].text)):
            self.table._tbl.append(row._tr)

    def add_total_row(self):
        columns = list(zip(*texts(self.table)[1:], strict=True))[1:]
        self.rows = [["Total", *(str(sum(map(int, column))) for column in columns)]]
        self.add_table_rows()
        for cell in self._row("Total").cells:
            cell.text_frame.paragraphs[0].runs[0].font.bold = True

    def new_table(self):
        table = self._new(*self.quotes).shapes.add_table(len(self.rows), 3, *self._content_box()).table
        for cell, text in zip(table.iter_cells(), sum(self.rows, []), strict=True):
            cell.text = text

    def update_chart_value(self):
        self._set_value(self.chart)

    def add_chart_category(self):
        categories, series = data_of(self.chart)
        series = {name: [*series[name], value] for name, value in zip(self.quotes[1:], self.numbers, strict=True)}
        self.chart.replace_data(chart_data([*categories, self.quotes[0]], series))

    def add_chart_series(self):
        categories, series = data_of(self.chart)
        self.chart.replace_data(chart_data(categories, series | {self.quotes[0]: self.numbers}))

    def delete_chart_series(self):
        categories, series = data_of(self.chart)
        del series[self.quotes[0]]
        self.chart.replace_data(chart_data(categories, series))

    def rename_chart_series(self):
        (categories, series), (old, new) = data_of(self.chart), self.quotes
        self.chart.replace_data(chart_data(categories, {new if one == old else one: series[one] for one in series}))

    def color_chart_series(self):
        fill = next(series for series in self.chart.series if series.name == self.quotes[0]).format.fill
        fill.solid()
        fill.fore_color.rgb = self.color

    def retitle_chart(self):
        paragraph = self.chart.chart_title.text_frame.paragraphs[0]
        paragraph.add_run()
        retype(paragraph, self.quotes[0])

    def move_legend(self):
        self.chart.legend.position = XL_LEGEND_POSITION[self.text.split()[-1].strip(".").upper()]

    def scale_axis(self):
        axis = self.chart.value_axis
        axis.minimum_scale, axis.maximum_scale = self.numbers
        axis.axis_title.text_frame.text = self.quotes[0]

    def label_values(self):
        self.chart.plots[0].has_data_labels = True
        labels = self.chart.plots[0].data_labels
        labels.show_value, labels.number_format, labels.position = True, "#,##0.0", XL_LABEL_POSITION.OUTSIDE_END

    def percent_labels(self):
        totals = list(map(sum, zip(*data_of(self.chart)[1].values(), strict=True)))
        for series in self.chart.series:
            for point, value, total in zip(series.points, series.values, totals, strict=True):
                point.data_label.text_frame.text = f"{value / total:.0%}"

    def change_chart_type(self):
        old = first_with(self.slide, "has_chart")
        place = old.left, old.top, old.width, old.height
        new = self.slide.shapes.add_chart(_CHARTS["line"], *place, chart_data(*data_of(old.chart))).chart
        new.font.size, new.legend.position = old.chart.font.size, old.chart.legend.position
        if old.chart.has_title:
            new._chartSpace.chart.insert(0, deepcopy(old.chart._chartSpace.chart.title))
        self.slide.part.drop_rel(old.element.chart_rId)
        remove(old.element)

    def second_value_axis(self):
        series, area = self.chart.series[1]._element, self.chart._chartSpace.plotArea
        plot = xml('<c:lineChart><c:grouping val="standard"/><c:axId val="1"/><c:axId val="2"/></c:lineChart>')
        plot.insert(1, series)
        area.find(qn("c:barChart")).addnext(plot)
        for tag, own, other, hidden, side in (("catAx", 1, 2, 1, "b"), ("valAx", 2, 1, 0, "r")):
            settings = f'<c:axId val="{own}"/><c:scaling/><c:delete val="{hidden}"/><c:axPos val="{side}"/>'
            area.append(xml(f'<c:{tag}>{settings}<c:crossAx val="{other}"/><c:crosses val="max"/></c:{tag}>'))

    def new_chart(self):
        kind = _CHARTS[re.search(r"(\w+) chart", self.text)[1]]
        self._new(*self.quotes[:2]).shapes.add_chart(kind, *self._content_box(), self._series_given())

    def chart_from_template(self):
        slide = self._new(*self.quotes[:2])
        self._copy_shape(first_with(self.slide, "has_chart"), slide)
        chart = first_with(slide, "has_chart").chart
        chart.replace_data(self._series_given())
        retype(chart.chart_title.text_frame.paragraphs[0], self.quotes[2])

    def copy_slide(self):
        return self._copy(self.slide, self.all.index(self.slide) + 1)

    def move_slide(self):
        moved, anchor = (self.deck.element.sldIdLst[self.all.index(slide)] for slide in self.slides)
        anchor.addnext(moved)

    def delete_slide(self):
        self._drop(self.slide)

    def hide_slide(self):
        self.slide.element.set("show", "false")

    def add_slide(self):
        slide = self._new(*self.quotes[:2], self.all.index(self.slide) + 1)
        slide.placeholders[1].text = "\n".join(self.quotes[2:])

    def change_layout(self):
        (link,) = [one for one in self.slide.part.rels.values() if one.reltype == RELATIONSHIP_TYPE.SLIDE_LAYOUT]
        self.slide.part.rels.pop(link.rId)
        self.slide.part.relate_to(self.deck.slide_layouts.get_by_name(self.quotes[0]).part, link.reltype)

    def set_background(self):
        self.slide.background.fill.solid()
        self.slide.background.fill.fore_color.rgb = self.color

    def recolor_theme(self):
        theme = self.deck.slide_master.part.part_related_by(RELATIONSHIP_TYPE.THEME)
        theme._blob = re.sub(
            r'(?<=<a:accent1><a:srgbClr val=")\w+', str(self.color).lower(), theme.blob.decode()
        ).encode()

    def change_theme_font(self):
        theme = self.deck.slide_master.part.part_related_by(RELATIONSHIP_TYPE.THEME)
        theme._blob = re.sub(
            r'(?<=<a:majorFont><a:latin typeface=")[^"]+', self.quotes[0], theme.blob.decode()
        ).encode()

    def set_properties(self):
        self.deck.core_properties.title, self.deck.core_properties.author = self.quotes

    def copy_and_update(self):
        copy = self.copy_slide()
        retype(copy.shapes.title.text_frame.paragraphs[0], self.quotes[0])
        self._set_value(first_with(copy, "has_chart").chart)

    def add_agenda(self):
        self._new(*self.quotes, 1).placeholders[1].text = "\n".join(slide.shapes.title.text for slide in self.all[1:6])

    def split_slide(self):
        copy = self.copy_slide()
        retype(copy.shapes.title.text_frame.paragraphs[0], self.quotes[0])
        for paragraph in (*self.body.paragraphs[-2:], *copy.placeholders[1].text_frame.paragraphs[:-2]):
            remove(paragraph._p)

    def table_to_chart(self):
        (_, *categories), *columns = zip(*texts(self.table), strict=True)
        data = chart_data(categories, {name: list(map(int, values)) for name, *values in columns})
        slide = self._new(*self.quotes, self.all.index(self.slide) + 1)
        slide.shapes.add_chart(_CHARTS["column"], *self._content_box(), data)

    def prepare_for_client(self):
        rename(self.all, *self.quotes)
        for slide in self.all:
            slide.notes_slide.notes_text_frame.text = ""
            if slide.element.get("show") == "0":
                self._drop(slide)

    def import_slide(self):
        self._copy(self.other.slides[int(self.numbers[0]) - 1], self.all.index(self.slide) + 1)

    def merge_decks(self):
        for number in reversed(self.numbers):
            copy = self._copy(self.other.slides[int(number) - 1], self.all.index(self.slide))
        retype(copy.shapes.title.text_frame.paragraphs[0], self.quotes[0])
        self._drop(self.slide)

    def refresh_table(self):
        fresh = first_with(self.other.slides[int(self.numbers[0]) - 1], "has_table").table
        for row, values in zip(self.table.rows, texts(fresh), strict=True):
            fill_row(row, values)

    def refresh_chart(self):
        fresh = first_with(self.other.slides[int(self.numbers[0]) - 1], "has_chart").chart
        self.chart.replace_data(chart_data(*data_of(fresh)))

    def import_picture(self):
        old = first_with(self.other.slides[int(self.numbers[0]) - 1], "image")
        self._new(*self.quotes).shapes.add_picture(io.BytesIO(old.image.blob), old.left, old.top, old.width)
