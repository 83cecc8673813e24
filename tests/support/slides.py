"""Small decks for the lint and render tests, built with python-pptx so that they owe nothing to our own editor."""

import io

import pptx
from PIL import Image
from pptx.chart.data import CategoryChartData
from pptx.dml.color import RGBColor
from pptx.enum.chart import XL_CHART_TYPE
from pptx.enum.shapes import MSO_SHAPE
from pptx.enum.text import MSO_AUTO_SIZE
from pptx.util import Pt
from slideproof.documents.deck.deck import Deck

PROSE = "Attention lets a model weigh every token of its input when it writes each token of its output. "


class Sheet:
    """A deck of 720 by 540 points. Boxes are x, y, width and height, and things go on the newest slide."""

    def __init__(self, layout=6):
        self.presentation = pptx.Presentation()
        self.next(layout)

    def next(self, layout=6):
        self.slide = self.presentation.slides.add_slide(self.presentation.slide_layouts[layout])
        self.shapes = self.slide.shapes
        return self

    def text(self, box, words, size=18, color=None, wrap=True):
        shape = self.shapes.add_textbox(*map(Pt, box))
        shape.text_frame.auto_size, shape.text_frame.word_wrap = MSO_AUTO_SIZE.NONE, wrap
        self.write(shape, words, size, color)
        return shape

    def write(self, shape, words, size=18, color=None):
        run = shape.text_frame.paragraphs[0].add_run()
        run.text, run.font.size = words, Pt(size)
        if color:
            run.font.color.rgb = RGBColor.from_string(color)

    def card(self, box, color="DDE6F3", kind=MSO_SHAPE.RECTANGLE):
        shape = self.shapes.add_shape(kind, *map(Pt, box))
        shape.fill.solid()
        shape.fill.fore_color.rgb = RGBColor.from_string(color)
        return shape

    def picture(self, box, pixels=(800, 600), color="teal", mode="RGB", format="PNG"):
        file = io.BytesIO()
        Image.new(mode, pixels, color).save(file, format)
        return self.shapes.add_picture(file, *map(Pt, box))

    def chart(self, box=(60, 60, 600, 400), kind=XL_CHART_TYPE.COLUMN_STACKED):
        data = CategoryChartData()
        data.categories = ["a", "b", "c"]
        data.add_series("one", [1, 2, 3])
        return self.shapes.add_chart(kind, *map(Pt, box), data).chart

    def table(self, box, rows):
        frame = self.shapes.add_table(len(rows), len(rows[0]), *map(Pt, box))
        for y, row in enumerate(rows):
            for x, words in enumerate(row):
                frame.table.cell(y, x).text = words
        return frame

    def save(self, path):
        self.presentation.save(path)
        return path

    def deck(self):
        return Deck(self.save(io.BytesIO()).getvalue())
