"""The deck commands at and past their limits, under a cap on memory and time, and on disks that fail."""

import io
import json
import resource
import subprocess
import sys
import zipfile

import pytest
from PIL import Image
from slideproof.base.sandbox import sandbox_problem
from slideproof.documents.deck import Deck, archive, package, read_deck
from slideproof.documents.deck.charts import MAX_POINTS
from slideproof.documents.deck.edit.grid import MAX_CELLS
from slideproof.documents.deck.edit.operations import MAX_OPERATIONS
from slideproof.documents.deck.edit.pictures import MAX_IMAGE_BYTES
from slideproof.documents.deck.lint.scene import MAX_CHARACTERS, MAX_SHAPES
from support.edits import SAMPLE, packed, parts, update

HELLO = json.dumps([update(2, 2, text="Hello")])
SLIDE = "ppt/slides/slide2.xml"


@pytest.fixture
def deck(tmp_path):
    (folder := tmp_path / "my décks").mkdir()
    (path := folder / "deck.pptx").write_bytes(SAMPLE)
    return path


@pytest.fixture
def capped(cli, tmp_path):
    """`slideproof deck`, with 1 GiB of address space and a minute of CPU time."""

    def call(*args, most_bytes=resource.RLIM_INFINITY):
        def cap():
            resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
            resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
            resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes, most_bytes))

        env = {"SLIDEPROOF_CACHE": str(tmp_path / "cache"), "SLIDEPROOF_SOFFICE": "not-installed"}
        done = cli("deck", *args, "--json", env=env, preexec_fn=cap)
        return done.returncode, json.loads(done.stdout)

    return call


def adding(**shape):
    return [{"op": "add", "slide": 1, "shapes": [shape]}]


def table(cells):
    return adding(rows=[[f"{row}.{column}" for column in range(10)] for row in range(-(-cells // 10))])


def chart(points):
    series = [{"name": "s", "values": list(range(points))}]
    return adding(chart={"type": "line", "categories": [f"c{n}" for n in range(points)], "series": series})


def batch(operations):
    return [{"op": "update", "slide": 2, "hidden": n % 2 == 1} for n in range(operations)]


@pytest.mark.parametrize(("ops", "limit"), [(table, MAX_CELLS), (chart, MAX_POINTS), (batch, MAX_OPERATIONS)])
def test_an_edit_works_at_its_limit_and_is_refused_past_it(capped, deck, ops, limit):
    (file := deck.with_name("ops.json")).write_text(json.dumps(ops(limit + 1)))
    code, answer = capped("edit", deck, "--ops", file, "--in-place")
    assert code == 2 and f"{limit:,}" in answer["error"] and deck.read_bytes() == SAMPLE
    file.write_text(json.dumps(ops(limit)))
    code, answer = capped("edit", deck, "--ops", file, "--in-place")
    assert code == 0 and answer["changed"]


def sparse(path, size):
    with path.open("wb") as file:
        file.truncate(size)
    return path


def many_parts(path):
    with zipfile.ZipFile(path, "a") as file:
        for number in range(archive.MAX_ENTRIES):
            file.writestr(f"{number}.xml", b"")


def said_to_unpack_to(size, part):
    def forge(path):
        with zipfile.ZipFile(path, "a") as file:
            file.getinfo(part).file_size = size
            file.writestr("more.xml", b"")

    return forge


@pytest.mark.parametrize(
    ("spoil", "limit"),
    [
        (lambda path: sparse(path, archive.MAX_DECK_BYTES + 1), "1024 MiB"),
        (many_parts, "60,000 parts"),
        (said_to_unpack_to(archive.MAX_UNPACKED_BYTES, "ppt/media/image1.png"), "2 GiB"),
        (said_to_unpack_to(package.MAX_XML_BYTES + 1, SLIDE), "64 MiB"),
    ],
)
def test_a_deck_past_a_limit_is_refused(capped, deck, spoil, limit):
    spoil(deck)
    for command in (["read", deck], ["render", deck, "--slide", 2, "-o", "slides"]):
        code, answer = capped(*command)
        assert code == 2 and limit in answer["error"]


def test_too_large_an_image_or_list_of_operations_is_refused(capped, deck):
    image = sparse(deck.with_name("large.png"), MAX_IMAGE_BYTES + 1)
    assert "100 MiB" in capped("edit", deck, "--ops", json.dumps(adding(image=str(image))), "--in-place")[1]["error"]
    assert "16 MiB" in capped("edit", deck, "--ops", image, "--in-place")[1]["error"]


@pytest.mark.parametrize("limit", [MAX_SHAPES, MAX_CHARACTERS])
def test_lint_says_when_a_slide_is_past_its_limit(capped, deck, limit):
    entries = parts(SAMPLE)
    shape = b'<p:sp><p:nvSpPr><p:cNvPr id="%d" name=""/></p:nvSpPr></p:sp>'
    shapes = b"".join(shape % (9 + n) for n in range(limit)) if limit == MAX_SHAPES else b""
    entries[SLIDE] = entries[SLIDE].replace(b"</p:spTree>", shapes + b"</p:spTree>")
    entries[SLIDE] = entries[SLIDE].replace(b"<a:t>", b"<a:t>" + b"x" * limit * (not shapes), 1)
    deck.write_bytes(packed(entries))
    assert [finding["rule"] for finding in capped("lint", deck, "--slide", 2)[1]["findings"]] == ["unchecked"]


def test_the_widest_slides_are_drawn(capped, deck):
    code, answer = capped("render", deck, "--slide", "2-3", "--width", 7680, "-o", deck.parent)
    assert code == 0 and [slide["warning"] for slide in answer["slides"]] == [None] * 2
    assert Image.open(deck.with_name("slide-002.png")).width == 7680


def test_a_picture_of_too_many_pixels_is_said_to_be_missing(capped, deck):
    Image.new("1", (20_000, 20_000)).save(picture := io.BytesIO(), "PNG")
    deck.write_bytes(packed(parts(SAMPLE) | {"ppt/media/image1.png": picture.getvalue()}))
    assert "picture" in capped("render", deck, "--slide", 3, "-o", "slides")[1]["slides"][0]["warning"]


def test_a_full_disk_leaves_the_deck_as_it_was(capped, deck):
    code, answer = capped("edit", deck, "--ops", HELLO, "--in-place", most_bytes=len(SAMPLE) // 2)
    assert code == 2 and "deck.pptx" in answer["error"]
    assert deck.read_bytes() == SAMPLE and list(deck.parent.iterdir()) == [deck]


def test_a_read_only_folder_is_read_from_and_named_when_it_cannot_be_written(deck, tmp_path, need):
    need("bwrap")
    if problem := sandbox_problem():
        pytest.skip(problem)
    mounts = ["bwrap", "--dev-bind", "/", "/", "--ro-bind", deck.parent, deck.parent]
    command = [*mounts, sys.executable, "-m", "slideproof.cli", "deck", "edit", deck, "--ops", HELLO]
    done = subprocess.run([*command, "--in-place"], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (2, f"slideproof: {deck}: Read-only file system\n")
    subprocess.run([*command, "-o", tmp_path / "copy.pptx"], check=True, capture_output=True)


@pytest.mark.parametrize("moment", ["open", "os.chmod", "os.rename"])
def test_a_kill_while_saving_leaves_the_old_deck_and_no_lock(cli, deck, moment):
    code = f"""if True:
        import os, sys
        from slideproof.cli.main import main
        sys.addaudithook(lambda event, on: event == {moment!r} and ".partial" in str(on[0]) and os.kill(os.getpid(), 9))
        main(sys.argv[1:])"""
    edit = ["deck", "edit", deck, "--ops", HELLO, "--in-place"]
    assert subprocess.run([sys.executable, "-c", code, *edit]).returncode == -9
    assert deck.read_bytes() == SAMPLE
    assert cli(*edit, timeout=30).returncode == 0
    assert read_deck(Deck.open(deck), [2])["slides"][0]["shapes"][0]["text"] == "Hello"
