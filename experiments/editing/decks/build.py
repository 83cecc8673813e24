"""A business review of some fifteen slides, and a short sister deck from the same template."""

import io
from random import Random
from typing import Any

from PIL import Image, ImageDraw
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE, XL_LEGEND_POSITION
from pptx.enum.dml import MSO_THEME_COLOR
from pptx.enum.shapes import MSO_CONNECTOR, MSO_SHAPE
from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.util import Pt

from . import markup
from .markup import write
from .story import CHANNELS, PEOPLE, PRIORITIES, REGIONS, STEPS, Story

_COVER, _CONTENT, _TWO_CONTENT, _TITLE_ONLY = 0, 1, 3, 5
_ACCENTS = [MSO_THEME_COLOR[f"ACCENT_{number}"] for number in range(1, 7)]
_QUARTERS = ("Q1", "Q2", "Q3", "Q4")


def make_deck(seed: str) -> bytes:
    author = _Author(seed, seed)
    middle = [author.sales_table, author.plan_table, author.sales_chart, author.mix_chart, author.margin_chart]
    middle += [author.priorities, author.process, author.site, author.comparison, author.share_chart]
    author.random.shuffle(middle)
    for add in (author.cover, author.summary, *middle, author.next_steps, author.backup):
        add()
    return author.finish()


def make_sister_deck(seed: str) -> bytes:
    """A colleague's update to `make_deck(seed)`, with other figures."""
    author = _Author(seed, f"{seed} sister")
    author.cover("Field update")
    author.sales_table("Latest figures from the field")
    author.mix_chart("Channel outlook")
    author.site("The proposed site")
    return author.finish()


def make_picture(random: Random) -> bytes:
    """A skyline, in 4:3."""
    image = Image.new("RGB", (480, 360), tuple(random.randint(170, 240) for _ in range(3)))
    for left in range(0, 480, 60):
        shade = tuple(random.randint(40, 130) for _ in range(3))
        ImageDraw.Draw(image).rectangle((left + 4, random.randint(90, 280), left + 56, 360), shade)
    image.save(png := io.BytesIO(), "PNG")
    return png.getvalue()


class _Author:
    def __init__(self, template: str, content: str) -> None:
        shared = Random(template)
        self.deck, self.story = markup.new_presentation(shared), Story.draw(shared)
        self.regions = shared.sample(REGIONS, shared.randint(4, 5))
        self.random = self.story.random = Random(f"{content} content")
        self.width = self.deck.slide_width.pt

    def finish(self) -> bytes:
        for slide in list(self.deck.slides)[1:]:
            markup.add_furniture(slide, f"{self.story.company} | Internal")
        properties = self.deck.core_properties
        properties.title, properties.author = "Business review", self.random.choice(PEOPLE)
        properties.comments = properties.last_modified_by = ""
        return markup.to_bytes(self.deck)

    def cover(self, title: str = "Business review") -> None:
        slide = self._slide(_COVER, f"{title} {self.story.year}")
        self._list(slide.placeholders[1], [f"{self.story.company}: the *{self.story.product}* programme"])

    def summary(self) -> None:
        slide, (one, two, three) = self._slide(_CONTENT, "Summary", notes=True), self.story.findings(3)
        lines = [
            f"Demand for *{self.story.product}* beat the plan",
            f"\t{one}",
            f"\t{two}",
            three,
            *self.story.actions(1),
        ]
        self._list(slide.placeholders[1], lines)

    def next_steps(self) -> None:
        slide = self._slide(_CONTENT, f"Next steps for {self.story.product}", notes=True)
        lines = [*self.story.actions(4), f"Brief the board on the *{self.story.product} budget* in person"]
        self._list(slide.placeholders[1], lines, size=Pt(self.random.choice((20, 22))), color=MSO_THEME_COLOR.TEXT_2)

    def backup(self) -> None:
        slide = self._slide(_CONTENT, "Backup: sources")
        self._list(slide.placeholders[1], ["Finance ledger, closed in December", "Customer survey", "Method: "])
        link = slide.placeholders[1].text_frame.paragraphs[-1].add_run()
        link.text, link.hyperlink.address = "team handbook", "https://example.com/handbook"
        slide.element.set("show", "0")

    def comparison(self) -> None:
        slide, findings = self._slide(_TWO_CONTENT, "Results and responses"), self.story.findings(3)
        self._list(slide.placeholders[1], findings, size=Pt(20))
        self._list(slide.placeholders[2], self.story.actions(3), size=Pt(20))

    def sales_table(self, title: str = "Orders by region") -> None:
        rows = [["Region", *_QUARTERS], *([name, *map(str, self.story.numbers(4))] for name in self.regions)]
        self._table(self._slide(_TITLE_ONLY, title, notes=self.random.random() < 0.5), rows)

    def plan_table(self) -> None:
        tasks = zip(self.story.actions(4), self.random.sample(PEOPLE, 4), self.story.numbers(4), strict=True)
        phases = (f"{self.story.product} pilot", "", "Roll-out", "")
        rows = [[phase, task, owner, str(days)] for phase, (task, owner, days) in zip(phases, tasks, strict=True)]
        table = self._table(self._slide(_TITLE_ONLY, "Delivery plan"), [["Phase", "Task", "Owner", "Days"], *rows])
        for column, share in zip(table.columns, (0.16, 0.42, 0.12, 0.1), strict=True):
            column.width = Pt(round(share * self.width))
        for row in (1, 3):
            table.cell(row, 0).merge(table.cell(row + 1, 0))

    def sales_chart(self) -> None:
        data = {str(self.story.year - age): self.story.numbers(len(self.regions)) for age in (2, 1, 0)}
        kind = self.random.choice((XL_CHART_TYPE.COLUMN_CLUSTERED, XL_CHART_TYPE.BAR_CLUSTERED))
        chart = self._chart("Sales over three years", kind, self.regions, data, "Units sold, thousands")
        chart.plots[0].gap_width, chart.value_axis.has_major_gridlines = self.random.choice((40, 60, 80)), False
        for series, color in zip(chart.series, self.random.sample(_ACCENTS[1:], 3), strict=True):
            series.format.fill.solid()
            series.format.fill.fore_color.theme_color = color

    def mix_chart(self, title: str = "Channel mix") -> None:
        data = {name: self.story.numbers(4, 30, 90) for name in self.random.sample(CHANNELS, 3)}
        self._chart(title, XL_CHART_TYPE.COLUMN_STACKED, _QUARTERS, data, "Orders by channel")

    def margin_chart(self) -> None:
        data = {"Revenue": self.story.numbers(4, 400, 900), "Margin (%)": self.story.numbers(4, 8, 30)}
        self._chart("Revenue and margin", XL_CHART_TYPE.COLUMN_CLUSTERED, _QUARTERS, data, None)

    def share_chart(self) -> None:
        if self.random.random() < 0.5:
            data = {name: self.story.numbers(5) for name in ("Opened", "Closed")}
            self._chart("Support load", XL_CHART_TYPE.LINE, ("Jan", "Feb", "Mar", "Apr", "May"), data, "Tickets")
        else:
            data = {"Spend": self.story.numbers(4)}
            self._chart("Where the money goes", XL_CHART_TYPE.PIE, ("People", "Rent", "Tools", "Travel"), data, "Spend")

    def priorities(self) -> None:
        slide, cards = self._slide(_TITLE_ONLY, "Our priorities", notes=True), []
        lefts = (0.06, self.random.uniform(0.25, 0.27), self.random.uniform(0.52, 0.55), 0.76)
        for name, left, top in zip(
            self.random.sample(PRIORITIES, 4), lefts, self.story.numbers(4, 170, 215), strict=True
        ):
            cards.append(self._box(slide.shapes, MSO_SHAPE.ROUNDED_RECTANGLE, name, (left, top, 0.17, 110)))
        badge = self._box(slide.shapes, MSO_SHAPE.OVAL, "New", (0.86, cards[-1].top.pt - 38, 0.11, 56), accent=1)
        cards[0].element.addprevious(badge.element)
        callout = self._box(slide.shapes, MSO_SHAPE.RECTANGLE, "Agreed by the board", (0.3, 390, 0.4, 44), accent=2)
        markup.animate(slide, [cards[1], callout])

    def process(self) -> None:
        slide = self._slide(_TITLE_ONLY, f"How {self.story.product} ships")
        group, start = slide.shapes.add_group_shape(), self.random.randrange(3)
        steps = [
            self._box(group.shapes, MSO_SHAPE.RECTANGLE, name, (0.08 + 0.22 * index, 180, 0.16, 70), accent=index)
            for index, name in enumerate(STEPS[start : start + 4])
        ]
        for before, after in zip(steps, steps[1:], strict=False):
            line = group.shapes.add_connector(MSO_CONNECTOR.STRAIGHT, 0, 0, 0, 0)
            line.begin_connect(before, 3)
            line.end_connect(after, 1)
        group.shapes._recalculate_extents()
        group.top, group.height = Pt(200), Pt(84)  # as if dragged, so that its members' numbers are not the slide's
        self._caption(slide, f"Each {self.story.product} release takes *{self.random.randint(5, 12)} weeks*", 0.08, 330)

    def site(self, title: str = "The new office") -> None:
        slide, place = self._slide(_TITLE_ONLY, title, notes=True), self.random.choice(self.regions)
        image = io.BytesIO(make_picture(self.random))
        picture = slide.shapes.add_picture(image, Pt(0.06 * self.width), Pt(140), Pt(320), Pt(240))
        picture.element.nvPicPr.cNvPr.set("descr", "")
        picture.line.color.theme_color, picture.line.width = MSO_THEME_COLOR.TEXT_2, Pt(1.5)
        self._caption(slide, f"Opening in *{place}* next spring", 0.06, 392)

    def _slide(self, layout: int, title: str, notes: bool = False) -> Any:
        slide = self.deck.slides.add_slide(self.deck.slide_layouts[layout])
        override = {"bold": True, "color": _ACCENTS[0]} if self.random.random() < 0.4 else {}
        write(slide.shapes.title.text_frame.paragraphs[0], title, self.random, **override)
        if notes:
            lines = [self.story.remark(), f"Keep the {self.story.product} history short."]
            self._list(slide.notes_slide.notes_placeholder, lines)
        return slide

    def _list(self, shape: Any, lines: list[str], **font: Any) -> None:
        for index, line in enumerate(lines):
            paragraph = shape.text_frame.add_paragraph() if index else shape.text_frame.paragraphs[0]
            paragraph.level = line.count("\t")
            write(paragraph, line.lstrip("\t"), self.random, **font)

    def _caption(self, slide: Any, text: str, left: float, top: float) -> None:
        box = slide.shapes.add_textbox(Pt(left * self.width), Pt(top), Pt(320), Pt(32))
        box.text_frame.word_wrap = True
        self._list(box, [text], size=Pt(16))

    def _box(self, shapes: Any, kind: Any, text: str, place: tuple[float, float, float, float], accent: int = 0) -> Any:
        left, top, width, height = place
        shape = shapes.add_shape(kind, Pt(round(left * self.width)), Pt(top), Pt(round(width * self.width)), Pt(height))
        shape.fill.solid()
        shape.fill.fore_color.theme_color = _ACCENTS[accent]
        self._list(shape, [text], size=Pt(18), bold=True)
        return shape

    def _table(self, slide: Any, rows: list[list[str]]) -> Any:
        place = Pt(0.05 * self.width), Pt(126), Pt(0.8 * self.width), Pt(34 * len(rows))
        table, size = (
            slide.shapes.add_table(len(rows), len(rows[0]), *place).table,
            Pt(self.random.choice((14, 15, 16))),
        )
        for y, row in enumerate(rows):
            for x, text in enumerate(row):
                cell = table.cell(y, x)
                cell.vertical_anchor = MSO_ANCHOR.MIDDLE
                self._list(cell, [text], size=size)
                if rows[1][x].isdigit():
                    cell.text_frame.paragraphs[0].alignment = PP_ALIGN.RIGHT
        return table

    def _chart(self, title: str, kind: Any, categories: Any, series: dict[str, list[int]], heading: str | None) -> Any:
        data = CategoryChartData()
        data.categories = categories
        for name, values in series.items():
            data.add_series(name, values)
        shapes = self._slide(_TITLE_ONLY, title, notes=self.random.random() < 0.3).shapes
        chart = shapes.add_chart(kind, Pt(0.08 * self.width), Pt(120), Pt(0.84 * self.width), Pt(360), data).chart
        chart.font.size, chart.has_title, chart.has_legend = Pt(self.random.choice((12, 13, 14))), bool(heading), True
        chart.legend.position, chart.legend.include_in_layout = XL_LEGEND_POSITION.BOTTOM, False
        if heading:
            self._list(chart.chart_title, [heading], size=Pt(16), bold=False)
        return chart
