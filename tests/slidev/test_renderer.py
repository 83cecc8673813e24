"""The real Slidev and Chromium. The tests share one warm renderer, as the rounds of a review do."""

import io
import json
import random
import socket

import psutil
import pytest
from PIL import Image
from slideproof.base.errors import InputError, SetupError
from slideproof.documents.slidev import SlidevRenderer, lint_slidev, split_pages


@pytest.fixture(scope="module")
def renderer(need):
    need("slidev", "bwrap")
    with SlidevRenderer(slide_seconds=180) as warm:
        yield warm


@pytest.fixture(scope="module")
def deck(tmp_path_factory):
    folder = tmp_path_factory.mktemp("my décks")
    (folder / "public").mkdir()
    Image.new("RGB", (400, 400), "teal").save(folder / "public/square.png")

    def write(*pages):
        (folder / "a talk.md").write_text("\n\n---\n\n".join(["# Cover", *pages]))
        return folder / "a talk.md"

    return write


def colours(slide):
    return {colour for _, colour in Image.open(io.BytesIO(slide.png)).convert("RGB").getcolors(10**6)}


FAULTS = {
    "caption": ('## T\n\n<img src="/square.png" style="height: 460px">\n\nA caption', "text_overflow", "high"),
    "list": ("# T\n\n" + "- a bullet\n" * 20, "text_overflow", "high"),
    "clipped": ('# T\n\n<div class="h-10 overflow-hidden">a<br>b<br>c</div>', "text_overflow", "high"),
    "wide code": ("# T\n\n```\n" + "word " * 60 + "\n```", "text_overflow", "high"),
    "picture": ('# T\n\n<img src="/square.png" class="w-200">', "off_slide", "high"),
    "tiny": ('# T\n\n<div class="text-[6px]">small</div>', "tiny_text", "high"),
    "scaled": ('# T\n\n<div style="transform: scale(0.55)">small</div>', "tiny_text", "medium"),
    "collision": ('# Title\n\n<div class="absolute top-11 left-14">over it</div>', "overlap", "high"),
    "stretched": ('# T\n\n<img src="/square.png" class="w-80 h-20">', "stretched_picture", "medium"),
    "unclosed": ("# T <div>", "render_error", "high"),
    "no file": ('# T\n\n<img src="/absent.png">', "render_error", "high"),
    "throws": ("# {{ absent.value }}", "render_error", "high"),
    "unknown tag": ("# T\n\nthe <EOS/> token", "unknown_component", "medium"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_found_on_its_slide_alone(renderer, deck, fault):
    page, rule, severity = FAULTS[fault]
    findings = renderer.lint(deck(page, "# Sound\n\n- text"))
    assert [(found.slide, found.rule, found.severity) for found in findings] == [(2, rule, severity)]


def test_sound_slides_have_no_findings(renderer, deck):
    maths = "# Maths\n\n$$\\sum_{i=1}^n \\frac{x_i^2}{\\sqrt{d_k}}$$\n\n- $a_{b_c}$ and x<sup>2</sup>\n  - nested"
    table = "# Table\n\n| a | b |\n|---|---|\n| 1 | `2` |\n\n```python\nfor x in y:\n    pass\n```"
    fitted = '# Fit\n\n<img src="/square.png" style="width: 100%; height: 300px; object-fit: contain">\n\nCaption'
    backdrop = '<img src="/square.png" class="absolute -top-5 left-0 w-full">\n\n# Over a picture'
    assert renderer.lint(deck(maths, table, fitted, backdrop)) == []


def test_only_changed_slides_are_drawn_again_even_when_they_move(renderer, deck):
    first = renderer(deck("# A", "# B", "# Number {{ $page }}"), width=640)
    assert Image.open(io.BytesIO(first[0].png)).size == (640, 360)
    second = renderer(deck('<div class="bg-[#ff0080] h-40" />', "# A", "# B", "# Number {{ $page }}"), width=640)
    assert [slide.slide for slide in second if not slide.cached] == [2, 5]
    assert (255, 0, 128) in colours(second[1])
    assert second[2].png == first[1].png != first[2].png
    assert second[4].png != first[3].png


def test_a_broken_slide_is_a_failure_and_recovers_once_mended(renderer, deck):
    assert "end tag" in renderer(deck("# T\n\n<div>"), [2])[0].missing[0]
    assert renderer(deck("# T\n\n<div></div>"), [2])[0].missing == ()


def test_a_page_swallowed_as_front_matter_is_reported(renderer, deck):
    (finding,) = renderer.lint(deck("# A\n---\n# B\n- lost\n---\n# C"))
    assert "blank line" in finding.message


def test_our_parser_counts_pages_as_slidev_does(renderer, deck):
    lines = ["# T", "", "", "---", "---\n", "----", "```", "````", "  ```", "<!--", "-->", "<!-- a -->", "a: 1"]
    for seed in range(200):
        path = deck("\n".join(random.Random(seed).choices(lines, k=14)))
        count = len(split_pages(path.read_text()))
        with pytest.raises(InputError, match=f"the deck has {count}$"):
            renderer.lint(path, [99])


def test_a_file_saved_on_windows_gives_the_same_slides(renderer, deck):
    path = deck("# Café\n\n- é")
    plain = renderer(path)
    path.write_bytes(path.read_text().replace("\n", "\r\n").encode("utf-8-sig"))
    assert [slide.png for slide in renderer(path)] == [slide.png for slide in plain]


def test_a_slide_reaches_no_network_and_its_renderer_holds_no_key(renderer, deck, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "made-up-key-123")
    renderer.close()
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = f"http://127.0.0.1:{listener.getsockname()[1]}/a.png"
        (finding,) = renderer.lint(deck(f"# T\n\n![]({address})"))
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert finding.rule == "missing_picture"
    (driver,) = [
        p for p in psutil.Process().children(recursive=True) if p.cmdline()[:1] and p.cmdline()[0].endswith("/node")
    ]
    assert "made-up-key-123" not in str(driver.environ())
    with open(f"/proc/{driver.pid}/net/dev") as devices:  # noqa: PTH123
        assert [line.split(":")[0].strip() for line in devices if ":" in line] == ["lo"]


def test_a_slide_that_never_ends_fails_alone(renderer, deck, monkeypatch):
    renderer.lint(deck("# Before"))
    session, ask = type(renderer._session), type(renderer._session).ask
    monkeypatch.setattr(session, "ask", lambda s, verb, t, **r: ask(s, verb, 2 if r.get("slide") == 2 else t, **r))
    slides = renderer(deck("# {{ (() => { while (true) {} })() }}", "# After"), [2, 3])
    assert [bool(slide.missing) for slide in slides] == [True, False]


def test_without_the_sandbox_the_same_faults_are_found(renderer, deck):
    path = deck(FAULTS["caption"][0])
    assert lint_slidev(path, sandbox=False) == renderer.lint(path) != []


def test_the_captions_that_fall_off_the_books_best_deck(renderer, corpus):
    findings = renderer.lint(corpus / "slidev/v9-dual_round1/slides.md")
    assert [(f.slide, f.rule, f.severity) for f in findings] == [(n, "text_overflow", "high") for n in (5, 15, 16)]


def test_too_many_slides_are_refused_before_any_is_drawn(renderer, deck):
    with pytest.raises(InputError, match="501 slides; allowed: 1 to 500"):
        renderer.lint(deck(*["# A"] * 500))


def test_a_theme_that_is_not_installed_is_named(renderer, tmp_path):
    (tmp_path / "slides.md").write_text("---\ntheme: unheard-of\n---\n# T")
    with pytest.raises(InputError, match="unheard-of"):
        renderer.lint(tmp_path / "slides.md")


def test_without_slidev_the_way_out_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("SLIDEPROOF_CACHE", str(tmp_path))
    (tmp_path / "slides.md").write_text("# T")
    with pytest.raises(SetupError, match="slideproof setup slidev"):
        lint_slidev(tmp_path / "slides.md")


def test_the_command_line_lints_and_renders(renderer, deck, cli, tmp_path):
    path = deck("# T\n\n" + "- a bullet\n" * 20, "# T <div>")
    findings = json.loads(cli("deck", "lint", path, "--json").stdout)["findings"]
    assert [(found["slide"], found["severity"]) for found in findings] == [(2, "high"), (3, "high")]
    assert cli("deck", "render", path, "-o", "out").returncode == 1
    assert len(list((tmp_path / "out").glob("*.png"))) == 3
