"""The workbook behind a chart. Cells are patched in place, so other sheets, formats and formulas stay."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

from ..package import OFFICE_TYPE, Package
from ..xml import NAMESPACES, Element, R, X, assign, drop, etree, find, find_all, number, remove

Cell = tuple[int, int]  # row and column, from 1
_AREA = re.compile(r"(?:'((?:[^']|'')+)'|([^'!(),\[\]]+))!\$?([A-Z]{1,3})\$?(\d+)(?::\$?([A-Z]{1,3})\$?(\d+))?")
_TYPE = OFFICE_TYPE + "spreadsheetml."
_LARGEST_AREA = 500_000
_DATE_FORMAT = "14"
_STYLES = (
    '<fonts count="1"><font><sz val="11"/><name val="Calibri"/></font></fonts><fills count="2"><fill>'
    '<patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>'
    '<borders count="1"><border/></borders><cellStyleXfs count="1"><xf/></cellStyleXfs>'
    f'<cellXfs count="2"><xf xfId="0"/><xf numFmtId="{_DATE_FORMAT}" xfId="0" applyNumberFormat="1"/></cellXfs>'
    '<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles>'
)


class Area(NamedTuple):
    """A rectangle of cells, such as Sheet1!$B$2:$B$5."""

    sheet: str
    top: int
    left: int
    bottom: int
    right: int

    @classmethod
    def parse(cls, formula: str | None) -> "Area | None":
        if not (found := _AREA.fullmatch(formula or "")):
            return None
        quoted, plain, left, top, right, bottom = found.groups()
        sheet = plain or quoted.replace("''", "'")
        area = cls(sheet, int(top), _column(left), int(bottom or top), _column(right or left))
        rows, columns = area.bottom - area.top + 1, area.right - area.left + 1
        return area if area.top > 0 and min(rows, columns) > 0 and rows * columns <= _LARGEST_AREA else None

    def __str__(self) -> str:
        plain = re.fullmatch(r"[^\W\d]\w*", self.sheet) and not re.fullmatch(r"[A-Za-z]{1,3}\d+", self.sheet)
        sheet = self.sheet if plain else "'" + self.sheet.replace("'", "''") + "'"
        corners = dict.fromkeys([address((self.top, self.left), "$"), address((self.bottom, self.right), "$")])
        return f"{sheet}!{':'.join(corners)}"

    def cells(self) -> Iterator[Cell]:
        return (
            (row, column) for row in range(self.top, self.bottom + 1) for column in range(self.left, self.right + 1)
        )


def address(cell: Cell, anchor: str = "") -> str:
    row, column = cell
    letters = ""
    while column:
        column, rest = divmod(column - 1, 26)
        letters = chr(65 + rest) + letters
    return f"{anchor}{letters}{anchor}{row}"


def _column(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**place for place, letter in enumerate(reversed(letters)))


def _document(tag: str, content: str = "") -> bytes:
    return f'<{tag} xmlns="{NAMESPACES["x"]}" xmlns:r="{NAMESPACES["r"]}">{content}</{tag}>'.encode()


def _child(parent: Element, tag: str, text: str | None = None, **attributes: object) -> Element:
    child = assign(etree.SubElement(parent, X + tag), **attributes)
    child.text = text
    return child


class Workbook:
    def __init__(self, package: Package) -> None:
        self.package = package
        self.part = package.related("", "officeDocument") or ""
        self._sheets: dict[str, Sheet] = {}

    @classmethod
    def blank(cls) -> "Workbook":
        package = Package.empty("the chart's workbook")
        main = package.create("xl/workbook.xml", _TYPE + "sheet.main+xml", _document("workbook", "<sheets/>"))
        package.relate("", "officeDocument", main)
        styles = package.create("xl/styles.xml", _TYPE + "styles+xml", _document("styleSheet", _STYLES))
        package.relate(main, "styles", styles)
        return cls(package)

    def sheet(self, name: str) -> "Sheet | None":
        for entry in find_all(self.package.xml(self.part), "x:sheets/x:sheet"):
            if entry.get("name", "").lower() == name.lower() and (
                part := self.package.target(self.part, entry.get(R + "id"))
            ):
                if part not in self._sheets:
                    self._sheets[part] = Sheet(self, entry.get("name"), part)
                return self._sheets[part]
        return None

    def add_sheet(self, name: str) -> "Sheet":
        listing = find(self.package.xml(self.part), "x:sheets")
        taken = {entry.get("name", "").lower() for entry in listing}
        name = next(
            free for n in range(1, len(taken) + 3) if (free := f"{name}{n if n > 1 else ''}").lower() not in taken
        )
        part = self.package.add(
            "xl/worksheets/sheet.xml", _TYPE + "worksheet+xml", _document("worksheet", "<sheetData/>")
        )
        key = int(max((number(entry.get("sheetId")) for entry in listing), default=0)) + 1
        _child(listing, "sheet", name=name, sheetId=key, r_id=self.package.relate(self.part, "worksheet", part))
        self._sheets[part] = Sheet(self, name, part)
        return self._sheets[part]

    @cached_property
    def strings(self) -> list[str]:
        part = self.package.related(self.part, "sharedStrings")
        items = self.package.xml(part) if part else ()
        return ["".join(t.text or "" for t in (*find_all(i, "x:t"), *find_all(i, "x:r/x:t"))) for i in items]

    @cached_property
    def _string_indexes(self) -> dict[str, int]:
        return {text: index for index, text in enumerate(self.strings)}

    def string_index(self, text: str) -> int:
        if text not in self._string_indexes:
            if not (part := self.package.related(self.part, "sharedStrings")):
                part = self.package.create("xl/sharedStrings.xml", _TYPE + "sharedStrings+xml", _document("sst"))
                self.package.relate(self.part, "sharedStrings", part)
            table = assign(self.package.xml(part), count=None, uniqueCount=None)
            _child(_child(table, "si"), "t", text).set("{http://www.w3.org/XML/1998/namespace}space", "preserve")
            self._string_indexes[text] = len(self.strings)
            self.strings.append(text)
        return self._string_indexes[text]

    def date_style(self) -> str | None:
        part = self.package.related(self.part, "styles")
        formats = find_all(self.package.xml(part), "x:cellXfs/x:xf") if part else []
        return next((str(index) for index, entry in enumerate(formats) if entry.get("numFmtId") == _DATE_FORMAT), None)

    def to_bytes(self) -> bytes:
        """Excel builds the order of calculation again, and calls a stale one damage."""
        for link in list(self.package.relationships(self.part).values()):
            if link.kind == "calcChain":
                self.package.unrelate(self.part, link.id)
        if (calculation := find(self.package.xml(self.part), "x:calcPr")) is not None:
            assign(calculation, fullCalcOnLoad=1)
        return self.package.to_bytes()


class Sheet:
    def __init__(self, book: Workbook, name: str, part: str) -> None:
        self.book, self.name, self.part = book, name, part
        self.root = book.package.xml(part)
        self._rows: dict[int, Element] = {}
        self._cells: dict[Cell, Element] = {}
        y = 0
        for row in find_all(self.root, "x:sheetData/x:row"):
            y, x = int(number(row.get("r"), y + 1)), 0
            self._rows[y] = assign(row, r=y)
            for cell in find_all(row, "x:c"):
                x = _column(cell.get("r", "").rstrip("0123456789")) or x + 1
                self._cells[y, x] = assign(cell, r=address((y, x)))

    def get(self, place: Cell) -> Any:
        if (cell := self._cells.get(place)) is None:
            return None
        kind, text = cell.get("t", "n"), cell.findtext(X + "v")
        if kind == "inlineStr":
            return "".join(piece.text or "" for piece in cell.iter(X + "t"))
        if kind == "s" and (index := int(number(text))) < len(self.book.strings):
            return self.book.strings[index]
        return float(f"{number(text):.15g}") if kind == "n" and text else text

    def is_free(self, place: Cell) -> bool:
        return self.get(place) in (None, "") and find(self._cells.get(place), "x:f") is None

    def anchors_formulas(self, place: Cell) -> bool:
        """Whether other cells take their formula from this one."""
        formula = find(self._cells.get(place), "x:f")
        return formula is not None and formula.get("ref") is not None

    def set(
        self, place: Cell, value: Any, formula: str | None = None, like: Cell | None = None, dated: bool = False
    ) -> None:
        """A cell whose value stays keeps its formula. A new cell takes its format from the cell `like`."""
        if self.get(place) == value and not formula:
            return
        if (cell := self._cells.get(place)) is None:
            model = self._cells.get(like) if like else None
            style = self.book.date_style() if dated else None
            cell = assign(self._add(place), s=style if model is None else model.get("s"))
        drop(cell, "f v is")
        shared = isinstance(value, str) and not formula
        assign(cell, t="s" if shared else "str" if isinstance(value, str) else None)
        if formula:
            _child(cell, "f", formula)
        if value is not None:
            _child(cell, "v", str(self.book.string_index(value) if shared else value))

    def clear(self) -> None:
        drop(find(self.root, "x:sheetData"), "row")
        self._rows, self._cells = {}, {}

    def refit_tables(self, old: Area, area: Area) -> None:
        """An Excel table over the chart's data follows its size and its headings, or Excel calls the file damaged."""
        package = self.book.package
        for entry in find_all(self.root, "x:tableParts/x:tablePart"):
            part = package.target(self.part, entry.get(R + "id"))
            table = package.xml(part) if part else None
            now = None if table is None else Area.parse(f"x!{table.get('ref')}")
            if table is None or not now or not set(now.cells()) & {*old.cells(), *area.cells()}:
                continue
            bottom = area.bottom if now.bottom == old.bottom else now.bottom
            right = area.right if now.right == old.right else now.right
            headings = [self.get((now.top, column)) for column in range(now.left, right + 1)]
            columns = find(table, "x:tableColumns")
            if table.get("headerRowCount") == "0":
                headings = [f"Column{n}" for n in range(1, len(headings) + 1)]
            usable = all(isinstance(name, str) and name and "\n" not in name for name in headings)
            distinct = usable and len({name.lower() for name in headings}) == len(headings)
            if not (distinct and headings and bottom > now.top):
                package.unrelate(self.part, entry.get(R + "id"))
                remove([entry if len(assign(entry.getparent(), count=None)) > 1 else entry.getparent()])
                continue
            remove(columns[len(headings) :])
            while len(columns) < len(headings):
                _child(columns, "tableColumn", id=int(max((number(c.get("id")) for c in columns), default=0)) + 1)
            for column, name in zip(assign(columns, count=len(headings)), headings, strict=True):
                assign(column, name=name)
            for holder in (table, *find_all(table, "x:autoFilter")):
                assign(holder, ref=f"{address((now.top, now.left))}:{address((bottom, right))}")

    def _add(self, place: Cell) -> Element:
        y, x = place
        drop(self.root, "dimension")
        if y not in self._rows:
            data = find(self.root, "x:sheetData")
            last = next(data.iterchildren(reversed=True), None)
            later = [row for row in self._rows if row > y] if last is not None and number(last.get("r")) > y else []
            self._rows[y] = _child(data, "row", r=y)
            if later:
                self._rows[min(later)].addprevious(self._rows[y])
        row = assign(self._rows[y], spans=None)
        before = sum(_column(cell.get("r").rstrip("0123456789")) < x for cell in find_all(row, "x:c"))
        self._cells[place] = _child(row, "c", r=address(place))
        row.insert(before, self._cells[place])
        return self._cells[place]
