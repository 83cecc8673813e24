"""A few of the benchmark's seeded edits: each shows on reading back, and none breaks a structural rule."""

from collections import Counter
from importlib import import_module

import pytest
from slideproof.base.files import PRODUCT_ROOT
from slideproof.documents.deck import Deck, read_deck
from support.edits import SAMPLE, edited, parts


@pytest.fixture
def problems(monkeypatch):
    monkeypatch.syspath_prepend(PRODUCT_ROOT / "benchmarks")

    def edit(decks, count):
        found = []
        for path in decks:
            import_module("random_edits").edit_file(path, decks, path.name, count, Counter(), found)
        return found

    return edit


def test_on_our_own_deck(problems, tmp_path):
    (tmp_path / "sample.pptx").write_bytes(SAMPLE)
    assert problems([tmp_path / "sample.pptx"], 120) == []


def test_on_real_decks(problems, corpus):
    assert problems(sorted((corpus / "decks").glob("*.pptx"))[::4], 8) == []


def test_smartart_is_reworded_in_its_data_and_in_its_drawing(corpus):
    for path in sorted((corpus / "decks").glob("*.pptx")):
        data = path.read_bytes()
        if any("diagrams/drawing" in name for name in parts(data)):
            shapes = [shape for slide in read_deck(path)["slides"] for shape in slide["shapes"]]
            if words := [
                shape["text"].split()[0] for shape in shapes if shape.get("type") == "smartart" and shape["text"]
            ]:
                result = parts(edited(data, {"op": "replace_text", "find": words[0], "replace": "Zyzzyva"}))
                holders = {name.rstrip("0123456789.xml") for name, content in result.items() if b"Zyzzyva" in content}
                assert {"ppt/diagrams/data", "ppt/diagrams/drawing"} <= holders
                return
    pytest.fail("the corpus has no SmartArt with words")


def test_comments_bring_their_authors(corpus):
    source = corpus / "decks/docling-powerpoint-comments.pptx"
    numbers = list(range(1, len(Deck.open(source).slides) + 1))
    result = parts(edited(SAMPLE, {"op": "copy_slide", "source": str(source), "slide": numbers}))
    assert any("comments/" in name for name in result)
    assert any("uthors" in name and b" name=" in content for name, content in result.items())
