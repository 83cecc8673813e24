"""`slideproof review` with no key, as a user runs it."""

import json
import shutil
import subprocess
import sys

import pymupdf
import pytest
from PIL import Image
from slideproof.documents.paper import SAMPLE_PAPER, crop_box, read_paper
from slideproof.documents.slidev import split_pages
from slideproof.experiments.review.figures import write_figures
from slideproof.experiments.review.scripted_reviewer import write_review
from slideproof.experiments.review.tokens import token_counter
from slideproof.harness.models import Image as Picture
from slideproof.harness.models import Message, Reply, Request


@pytest.fixture(scope="module")
def campaign(need, tmp_path_factory):
    need("slidev", "bwrap")
    folder = tmp_path_factory.mktemp("dry") / "a campaign"
    command = [sys.executable, "-m", "slideproof.cli", "review", "--dry-run", "--out-dir", folder, "--json"]
    return folder, json.loads(subprocess.run(command, capture_output=True, check=True, timeout=900).stdout)


def test_a_dry_run_renders_meters_and_calls_itself_a_rehearsal(campaign):
    folder, summary = campaign
    assert (summary["status"], summary["rehearsal"]) == ("completed", True)
    assert "o200k_base" in summary["token_counting"]
    assert "A rehearsal" in (folder / "report.html").read_text()
    pages = len(split_pages((folder / "slides.md").read_text()))
    assert 18 <= pages == len(list(folder.glob("rendered/dual_round1/*.png"))) <= 20
    calls = [json.loads(line) for line in (folder / "calls.jsonl").read_text().splitlines()]
    sent = [name for call in calls if call["agent"] == "reviewer" for name in call["messages"][-1]["images"]]
    assert len(set(sent)) >= pages
    assert Image.open(folder / sent[0]).size == (840, 504)


def test_an_audit_accepts_a_campaign_until_it_is_changed(campaign, cli, tmp_path):
    copy = shutil.copytree(campaign[0], tmp_path / "moved")
    assert cli("audit", copy).returncode == 0
    summary = copy / "comparison_summary.json"
    summary.write_text(summary.read_text().replace('"rehearsal": true', '"rehearsal": false'))
    assert cli("audit", copy).returncode == 1


def test_each_figure_can_be_cut_again_from_the_kept_paper(campaign):
    folder, _ = campaign
    figures = json.loads((folder / "figures.json").read_text())["figures"]
    assert figures
    for figure in figures:
        again = crop_box(folder / "paper.pdf", figure["page"], tuple(figure["box"]), figure["rotation"])
        assert again == (folder / figure["file"]).read_bytes()


def test_a_turned_figure_records_its_rotation(tmp_path):
    from dataclasses import replace

    paper = read_paper(SAMPLE_PAPER)
    write_figures(replace(paper, visuals=(replace(paper.visuals[0], rotation=90),)), tmp_path)
    (figure,) = json.loads((tmp_path / "figures.json").read_text())["figures"]
    (width, height), box = Image.open(tmp_path / figure["file"]).size, pymupdf.Rect(figure["box"])
    assert (figure["rotation"], width / height) == (90, pytest.approx(box.height / box.width, rel=0.02))


def test_the_token_goals_hold_on_the_pinned_paper(need, corpus, cli):
    need("slidev", "bwrap")
    paper = corpus / "papers/attention-is-all-you-need.pdf"
    arm = json.loads(cli("review", "--dry-run", "--mode", "dual", "--paper", paper, "--json").stdout)["dual_agent"]
    assert arm["rounds"][0]["pages"] == 20
    assert arm["peak_context_prompt_tokens"] <= 12_000
    assert arm["draft_and_first_review_tokens"] <= 36_000


def test_the_base_install_rehearses_a_markdown_paper_and_says_that_it_estimates(cli, tmp_path):
    claims = "\n\n".join(
        f"## {heading}\n\nThe {thing} survey shows that the flow of {n} mountain rivers rises by {n}0% after a storm."
        for n, (heading, thing) in enumerate([("Introduction", "first"), ("Method", "field"), ("Results", "last")], 2)
    )
    (tmp_path / "rivière 1.md").write_text(f"# Rivers\n\n{claims}".replace("\n", "\r\n"), encoding="utf-8-sig")
    flags = ["--dry-run", "--format", "pptx", "--paper", "rivière 1.md", "--json"]
    bare = {"SLIDEPROOF_CACHE": str(tmp_path / "empty")}
    summary = json.loads(cli("review", *flags, "--max-pages", 5, env=bare).stdout)
    assert (summary["status"], "estimated" in summary["token_counting"]) == ("completed", True)
    too_short = cli("review", *flags, env=bare)
    assert (too_short.returncode, "--min-pages" in too_short.stderr) == (2, True)


def test_the_scripted_reviewer_goes_by_the_pixels(tmp_path):
    from PIL import ImageDraw

    def score(lines):
        image = Image.new("RGB", (840, 504), "white")
        ImageDraw.Draw(image).multiline_text(
            (50, 60), "A line that holds as many words as a bullet does\n" * lines, "black", font_size=20, spacing=12
        )
        image.save(tmp_path / "slide.png")
        return json.loads(write_review("Pages 4, in this order", [(tmp_path / "slide.png").read_bytes()]))

    assert score(4) == {"overall_score": 100, "pass": True, "issues": []}
    assert [(issue["page"], issue["issue_type"]) for issue in score(12)["issues"]] == [(4, "overcrowded")]
    assert not score(0)["pass"]


@pytest.mark.parametrize(("provider", "tokens"), [("openai", 1104), ("anthropic", 1196), ("gemini", 1120)])
def test_requests_are_counted_by_the_tokenizer_and_the_providers_formula(need, tmp_path, provider, tokens):
    need("slidev")
    Image.new("RGB", (1280, 720)).save(tmp_path / "a.png")
    turn = Message("user", "Hello, world!", [Picture((tmp_path / "a.png").read_bytes())])
    with token_counter(provider) as count:
        usage = count(Request("chat", "m", "", [turn]), Reply("internationalization"))
    assert (usage.input_tokens, usage.output_tokens) == (4 + 11 + tokens, 2)


def test_the_smoke_test_renders_two_pages(cli):
    assert len(json.loads(cli("review", "--smoke", "--format", "pptx", "--json").stdout)["slides"]) == 2


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--dry-run", "--max-rounds", "0"], "--max-rounds"),
        (["--dry-run", "--min-pages", "9", "--max-pages", "5"], "--min-pages"),
        (["--dry-run", "--paper", "absent.pdf"], "absent.pdf"),
        (["--dry-run", "--provider", "nobody"], "nobody"),
        (["--dry-run", "--out-dir", "/"], "already exists"),
        ([], "--dry-run"),
        (["--model", "gpt-5"], "OPENAI_API_KEY"),
    ],
)
def test_bad_usage_is_refused_before_a_folder_is_made(cli, tmp_path, flags, cause):
    done = cli("review", "--format", "pptx", *flags)
    assert (done.returncode, cause in done.stderr, list(tmp_path.iterdir())) == (2, True, [])
