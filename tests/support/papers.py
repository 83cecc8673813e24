"""Small papers that are drawn for a test, so that the true boxes are known."""

import pymupdf

FILLER = "the quick method reads every page and then reports what it found there with some care"
LEFT, RIGHT, WIDE = (54, 297), (315, 558), (54, 558)


class Sheet:
    """One page. Each method draws from `y` down, between the edges of `column`."""

    def __init__(self, document):
        self._document, self._number = document, document.new_page(width=612, height=792).number

    @property
    def page(self):
        return self._document[self._number]

    def line(self, x, y, text, size=10, font="tiro", **options):
        self.page.insert_text((x, y), text, fontsize=size, fontname=font, **options)
        return x + pymupdf.Font(font).text_length(text, size)

    def lines(self, column, y, *texts, size=10):
        for index, text in enumerate(texts):
            self.line(column[0], y + 1.2 * size * index, text, size)

    def prose(self, column, y, count):
        """A paragraph of `count` full lines."""
        text = self.page.new_shape()
        words = iter(["Here", *FILLER.split() * 20 * count])
        for index in range(count):
            row = [next(words)]
            while pymupdf.get_text_length(" ".join(row), "tiro", 10) < column[1] - column[0] - 36:
                row.append(next(words))
            row[-1] += "." if index == count - 1 else ""
            widths = [pymupdf.get_text_length(word, "tiro", 10) for word in row]
            x, space = column[0], (column[1] - column[0] - sum(widths)) / (len(row) - 1)
            for word, width in zip(row, widths, strict=True):
                text.insert_text((x, y + 12 * index), word, fontsize=10, fontname="tiro")
                x += width + space
        text.commit()

    def heading(self, column, y, text):
        self.line(column[0], y, text, 12, "tibo")

    def figure(self, box):
        self.page.draw_rect(box, color=(0, 0, 0))
        self.page.draw_line(box[:2], box[2:], color=(0, 0, 1))
        return box

    def table(self, box):
        x0, y0, x1, y1 = box
        for y in (y0, y0 + 14, y1):
            self.page.draw_line((x0, y), (x1, y))
        for y in range(y0 + 10, y1, 14):
            for x in range(x0 + 4, x1 - 40, 50):
                self.line(x, y, "cell 0.5", 9)
        return box


class Draft:
    """A two-column paper whose first page is done."""

    def __init__(self, path):
        self.path, self.document = path, pymupdf.open()
        first = self.sheet()
        first.line(150, 90, "Reading Papers With Care", 20, "tibo")
        first.line(200, 120, "First Author and Second Author", 12)
        first.heading(LEFT, 170, "Abstract")
        first.lines(LEFT, 190, "We read papers with care. It mostly works.")
        first.heading(LEFT, 230, "1 Introduction")
        first.prose(LEFT, 250, 38)
        first.prose(RIGHT, 170, 45)

    def sheet(self):
        return Sheet(self.document)

    def save(self, **options):
        self.document.save(self.path, **options)
        return self.path
