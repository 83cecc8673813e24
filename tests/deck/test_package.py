import contextlib
import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree
from slideproof.base.errors import InputError
from slideproof.documents.deck import Deck, apply_edits, edit_deck, outline_deck, read_deck
from support.edits import SAMPLE, edited, opened, packed, parts, patched, png, update

BUSY = [
    update(2, "body", text="New\nwords", bullet="number"),
    update(3, "left", x=5),
    update(3, "photo", image=png(color="blue")),
    {"op": "insert_rows", "slide": 4, "id": 3, "at": 3},
    update(5, 3, chart={"edit_series": [{"name": "Tax", "values": [1, 2, 3], "type": "line", "axis": 2}]}),
    {
        "op": "add_slide",
        "notes": "n",
        "shapes": [{"chart": {"series": [{"values": [1]}], "labels": {"show": ["percent"]}}}],
    },
    {"op": "copy_slide", "slide": [2, 5]},
    {"op": "delete_slide", "slide": 1},
]


def test_untouched_parts_stay_byte_for_byte():
    before, after = parts(SAMPLE), parts(edited(SAMPLE, update(2, 2, text="Hi")))
    assert list(before) == list(after)
    assert [name for name in before if before[name] != after[name]] == ["ppt/slides/slide2.xml"]


def test_the_same_edits_give_the_same_bytes():
    assert edited(SAMPLE, *BUSY) == edited(SAMPLE, *BUSY) != SAMPLE


def test_a_failed_batch_changes_nothing(tmp_path):
    (path := tmp_path / "deck.pptx").write_bytes(SAMPLE)
    ops = [*BUSY, {"op": "delete_slide", "slide": 99}]
    with pytest.raises(InputError, match=r"operation 9 \(delete_slide\): slide: 99 is out of range. Use 1 to 7"):
        edit_deck(path, ops)
    assert path.read_bytes() == SAMPLE and list(tmp_path.iterdir()) == [path]
    deck = Deck(SAMPLE)
    apply_edits(deck, [update(2, 2, text="Kept")])
    kept = deck.to_bytes()
    with pytest.raises(InputError):
        apply_edits(deck, ops)
    assert deck.to_bytes() == kept and len(deck.slides) == 5


def test_edits_at_once_are_all_kept(tmp_path):
    (path := tmp_path / "deck.pptx").write_bytes(SAMPLE)
    threads = [threading.Thread(target=edit_deck, args=(path, [{"op": "add_slide"}])) for _ in range(6)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert len(Deck.open(path).slides) == 11


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "not a PowerPoint file"),
        (SAMPLE[:9000], "cut short"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "password or is in the old binary format"),
        (packed({"a.txt": "a"}), "holds no presentation"),
        (patched(SAMPLE, "ppt/slides/slide2.xml", "</p:sld>", ""), "slide2.xml is not well-formed"),
        (patched(SAMPLE, "ppt/slides/slide2.xml", "<p:sld ", '<!DOCTYPE a [<!ENTITY b "c">]><p:sld '), "DOCTYPE"),
    ],
    ids=range(6),
)
def test_an_unusable_file_is_named_with_its_cause(data, message):
    with pytest.raises(InputError, match=f"talk.pptx.*{message}"):
        read_deck(Deck(data, "talk.pptx"))


def test_names_of_parts_ignore_case_and_escapes():
    entries = parts(
        patched(SAMPLE, "ppt/slides/_rels/slide3.xml.rels", "../media/image1.png", "/ppt/Media/my%20photo.png")
    )
    entries["ppt/media/my photo.png"] = entries.pop("ppt/media/image1.png")
    assert read_deck(Deck(packed(entries)), [3])["slides"][0]["shapes"][-1]["image"] == "my photo.png"


def test_a_template_saved_as_a_deck_becomes_one(tmp_path):
    template = patched(SAMPLE, "[Content_Types].xml", "presentation.main", "template.main")
    Deck(template).save(tmp_path / "deck.pptx")
    assert len(opened((tmp_path / "deck.pptx").read_bytes()).slides) == 5


@given(st.randoms(use_true_random=False))
def test_missing_elements_and_attributes_never_raise_anything_but_an_input_error(dice):
    entries = parts(SAMPLE)
    names = [name for name in entries if any(word in name for word in ("slides/", "charts/", "presentation", "Master"))]
    for name in dice.sample(names, 6):
        tree = etree.fromstring(entries[name])
        for element in dice.choices(list(tree.iter()), k=2):
            if element.attrib and dice.random() < 0.5:
                element.set(dice.choice(element.keys()), dice.choice(["", "x", "-1", "1.5"]))
            elif element.getparent() is not None:
                element.getparent().remove(element)
        entries[name] = etree.tostring(tree)
    for step in (read_deck, outline_deck, *(lambda deck, op=op: apply_edits(deck, [op]) for op in BUSY)):
        with contextlib.suppress(InputError):
            step(deck := Deck(packed(entries)))
            assert parts(deck.to_bytes())
