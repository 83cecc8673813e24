import datetime

import pymupdf
import pytest
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from slideproof.base.errors import InputError
from slideproof.base.process import run
from support.edits import SAMPLE, chart_of, edited, opened, packed, parts, patched, saved, shape, sheets, update

SERIES = [{"name": "A", "values": [1, 3]}, {"name": "B", "values": [7, 2]}]
DATA = {"categories": ["x", "y"], "series": SERIES}


def add(chart, slide=1):
    return {"op": "add", "slide": slide, "shapes": [{"chart": chart, "name": "new"}]}


def change(**chart):
    return update(5, 3, chart=chart)


@pytest.mark.parametrize(
    ("spec", "kind"),
    [
        ({}, "COLUMN_CLUSTERED"),
        ({"type": "bar", "stacking": "stacked"}, "BAR_STACKED"),
        ({"stacking": "percent"}, "COLUMN_STACKED_100"),
        ({"type": "line"}, "LINE_MARKERS"),
        ({"type": "area"}, "AREA"),
        ({"type": "pie"}, "PIE"),
        ({"type": "doughnut"}, "DOUGHNUT"),
        ({"type": "radar"}, "RADAR"),
        ({"type": "scatter"}, "XY_SCATTER"),
        ({"type": "bubble"}, "BUBBLE"),
    ],
)
def test_each_type_is_made_and_converted_to(spec, kind):
    made, converted = chart_of(edited(SAMPLE, add(DATA | spec)), 1), chart_of(edited(SAMPLE, change(**spec)))
    assert made.chart_type == converted.chart_type == getattr(XL_CHART_TYPE, kind)
    assert [(series.name, list(series.values)) for series in made.plots[0].series] == [("A", [1, 3]), ("B", [7, 2])]
    assert {"A", 1, 3, "B", 7, 2} <= set(sheets(made)[0].values())
    assert list(converted.plots[0].series[1].values) == [30, 20, 10]


def test_a_series_moves_to_a_second_axis_and_back():
    second = change(edit_series=[{"name": "Costs", "type": "line", "axis": 2}], y2_axis={"title": "Cost", "max": 50})
    result = edited(SAMPLE, second)
    space = chart_of(result)._chartSpace
    (axis,) = space.xpath("//c:valAx[c:axId/@val=//c:lineChart/c:axId/@val]")
    assert axis.xpath("c:axPos/@val | c:crosses/@val | c:scaling/c:max/@val") == ["50", "r", "max"]
    assert len(space.xpath("//c:valAx")) == 2 and shape(result, 5, 3)["chart"]["series"][1]["axis"] == 2
    back = edited(result, change(edit_series=[{"name": "Costs", "axis": 1}]))
    assert len(chart_of(back)._chartSpace.xpath("//c:valAx | //c:catAx")) == 2


def test_the_workbook_follows_when_series_and_categories_go():
    result = edited(
        SAMPLE,
        change(edit_series=[{"name": "Sales", "delete": True}]),
        change(categories=["H1"], series=[{"name": "Costs", "values": [5]}]),
    )
    assert sheets(chart_of(result)) == [{"B1": "Costs", "A2": "H1", "B2": 5}]
    assert chart_of(result)._chartSpace.xpath("//c:f/text()") == ["Sheet1!$B$1", "Sheet1!$A$2", "Sheet1!$B$2"]


def test_a_partial_list_of_series_loses_nothing_silently():
    with pytest.raises(InputError, match=r'leaves out \["Costs"\]. Use edit_series'):
        edited(SAMPLE, change(series=[{"name": "Sales", "values": [1, 2, 3]}]))
    with pytest.raises(InputError, match="3 values for 2 categories"):
        edited(SAMPLE, change(categories=["a", "b"]))


def test_data_that_would_overwrite_other_cells_moves_to_a_new_sheet():
    name = next(name for name in parts(SAMPLE) if name.endswith(".xlsx"))
    note = '<row r="5"><c r="B5"><f>SUM(B2:B4)</f><v>60</v></c></row></sheetData>'
    deck = packed(
        parts(SAMPLE) | {name: patched(parts(SAMPLE)[name], "xl/worksheets/sheet1.xml", "</sheetData>", note)}
    )
    result = edited(deck, change(categories=list("abcd"), series=[{"name": "N", "values": [1, 2, 3, 4]}]))
    old, new = sheets(chart_of(result))
    assert (old["B5"], new["B5"]) == (60, 4) and chart_of(result)._chartSpace.xpath("//c:val//c:f/text()") == [
        "Data!$B$2:$B$5"
    ]


def test_dates_and_levels_of_categories():
    deck, data = opened(SAMPLE), CategoryChartData()
    data.categories = [datetime.date(2024, 1, 31)]
    data.add_series("A", [1])
    deck.slides[0].shapes.add_chart(XL_CHART_TYPE.LINE, 0, 0, 10**6, 10**6, data).name = "days"
    days = {"categories": ["2024-01-31", "2024-02-29"], "series": SERIES[:1]}
    result = edited(
        saved(deck), update(1, "days", chart=days), change(categories=[["H1", "Q1"], ["", "Q2"], ["H2", "Q3"]])
    )
    assert (
        shape(result, 1, "days")["chart"]["categories"] == days["categories"]
        and sheets(chart_of(result, 1))[0]["A3"] == 45351
    )
    assert chart_of(result).plots[0].categories.flattened_labels == (("H1", "Q1"), ("H1", "Q2"), ("H2", "Q3"))


def test_a_template_in_another_deck_gives_its_look_and_none_of_its_data(tmp_path):
    look = change(legend="top", y_axis={"format": "$0", "max": 40}, edit_series=[{"name": "Sales", "color": "#112233"}])
    (path := tmp_path / "house.pptx").write_bytes(edited(SAMPLE, look))
    result = edited(SAMPLE, add({"template": {"source": str(path), "slide": 5}, **DATA}))
    found = shape(result, 1, "new")
    assert found["box"] == shape(SAMPLE, 5, 3)["box"] and found["chart"]["series"][0] == {
        **SERIES[0],
        "color": "#112233",
    }
    assert (found["chart"]["legend"], found["chart"]["y_axis"]) == ("top", {"format": "$0"})
    assert not any(b"Sales" in data for data in parts(chart_of(result, 1).part.chart_workbook.xlsx_part.blob).values())


def test_a_waterfall_takes_new_values(corpus):
    deck = (corpus / "decks/automizer-chartwaterfall.pptx").read_bytes()
    series = {**shape(deck, 1, 6)["chart"]["series"][0], "values": [1, None, 3, 4, 5, 6, 7, 8642]}
    result = edited(deck, update(1, 6, chart={"series": [series]}))
    assert shape(result, 1, 6)["chart"]["series"] == [series]
    books = [parts(data) for name, data in parts(result).items() if name.endswith(".xlsx")]
    assert any(b"<v>8642</v>" in book["xl/worksheets/sheet1.xml"] for book in books)
    with pytest.raises(InputError, match="only the values"):
        edited(deck, update(1, 6, chart={"type": "pie"}))


PERCENT = {**DATA, "stacking": "percent", "labels": {"show": ["percent"]}}


def test_percentage_labels_follow_the_data():
    def labels(data):
        return chart_of(data, 1)._chartSpace.xpath("//c:dLbl//a:t/text()")

    result = edited(SAMPLE, add(PERCENT))
    assert labels(result) == ["13%", "60%", "88%", "40%"] and sheets(chart_of(result, 1))[1]["B2"] == "88%"
    result = edited(result, update(1, "new", chart={"edit_series": [{"name": "C", "values": [2, None]}]}))
    assert labels(result) == ["10%", "60%", "70%", "40%", "20%"]
    assert labels(edited(result, update(1, "new", chart={"labels": False}))) == []


def test_percentage_labels_really_show(need, tmp_path):
    need("soffice")
    (tmp_path / "deck.pptx").write_bytes(edited(SAMPLE, add(PERCENT), {"op": "delete_slide", "slide": [2, 3, 4, 5]}))
    office = ["soffice", "--headless", "--convert-to", "pdf", "deck.pptx"]
    assert run(office, env={"PATH": "/usr/bin:/bin", "HOME": str(tmp_path)}, cwd=tmp_path, timeout=180).ok
    assert {"13%", "88%"} <= set(pymupdf.open(tmp_path / "deck.pdf")[0].get_text().split())
