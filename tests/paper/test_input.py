import json
import random

import pymupdf
import pytest
from slideproof.base.errors import InputError
from slideproof.documents.paper import SAMPLE_PAPER, read_paper
from slideproof.documents.paper.pdf import MAX_PAGES, MAX_PDF_BYTES


def blank(pages=1, side=600):
    document = pymupdf.open()
    for _ in range(pages):
        document.new_page(width=side, height=side)
    return document.tobytes()


def scan():
    document = pymupdf.open()
    for page in pymupdf.open(SAMPLE_PAPER):
        document.new_page().insert_image(page.rect, pixmap=page.get_pixmap(dpi=30))
    return document.tobytes()


def encrypted(**passwords):
    return pymupdf.open(SAMPLE_PAPER).tobytes(encryption=pymupdf.PDF_ENCRYPT_AES_256, **passwords)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (scan, "is a scan"),
        (lambda: encrypted(user_pw="made-up"), "is encrypted"),
        (lambda: SAMPLE_PAPER.read_bytes()[:20_000], "is damaged"),
        (lambda: b"%PDF-1.7\nnothing more", "is damaged"),
        (lambda: b"\n<!DOCTYPE html><title>Sign in</title>", "is a web page"),
        (lambda: b"PK\x03\x04", "is not a PDF"),
        (lambda: b"", "is empty"),
        (blank, "has no text"),
        (lambda: blank(MAX_PAGES + 1), "over the limit"),
        (lambda: blank(side=14_000), "larger than the limit"),
    ],
)
def test_an_unusable_file_is_refused_with_its_cause(tmp_path, make, cause):
    (tmp_path / "paper.pdf").write_bytes(make())
    with pytest.raises(InputError, match=cause):
        read_paper(tmp_path / "paper.pdf")


def test_a_huge_file_is_refused(tmp_path):
    with (tmp_path / "paper.pdf").open("wb") as file:
        file.truncate(MAX_PDF_BYTES + 1)
    with pytest.raises(InputError, match="larger than the limit"):
        read_paper(tmp_path / "paper.pdf")


def test_a_pdf_that_opens_without_a_password_is_read(tmp_path):
    (tmp_path / "paper.PDF").write_bytes(encrypted(owner_pw="made-up"))
    assert read_paper(tmp_path / "paper.PDF").visuals == read_paper(SAMPLE_PAPER).visuals


@pytest.mark.parametrize("seed", range(6))
def test_a_hole_in_the_file_gives_a_message_or_the_whole_text(tmp_path, seed):
    data = bytearray(SAMPLE_PAPER.read_bytes())
    at = random.Random(seed).randrange(len(data) - 600)
    data[at : at + 600] = bytes(600)
    (tmp_path / "paper.pdf").write_bytes(data)
    try:
        assert read_paper(tmp_path / "paper.pdf").text == read_paper(SAMPLE_PAPER).text
    except InputError as error:
        assert "damaged" in str(error)


def test_inspect(cli, tmp_path):
    summary = json.loads(cli("paper", "inspect", SAMPLE_PAPER, "--json", "-o", "crops").stdout)
    assert summary["title"] == "A Little Randomness Calms a Retry Storm"
    assert summary["visuals"][0].keys() >= {"label", "page", "box", "caption"}
    assert (tmp_path / "crops/table-1.png").read_bytes().startswith(b"\x89PNG")
    assert "2.2 Four ways to wait" in cli("paper", "inspect").stdout
    missing = cli("paper", "inspect", "absent.pdf", "--json")
    assert missing.returncode == 2
    assert "absent.pdf" in json.loads(missing.stdout)["error"]
