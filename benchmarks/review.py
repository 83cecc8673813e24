"""The review loop: tokens of a rehearsal on the pinned paper, and rendering against a cold `slidev export`.

Needs `slideproof setup slidev`. The peer is the pinned Slidev's own command, in the same sandbox and browser,
and at the same size: the canvas's 980 pixels.
"""

import itertools
import json
import re
import shutil
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from slideproof.base.process import bare_environment, run
from slideproof.base.programs import installed
from slideproof.base.sandbox import Sandbox
from slideproof.documents.paper import read_paper
from slideproof.documents.slidev import Page, SlidevRenderer, join_pages, render_slidev, split_pages
from slideproof.documents.slidev.session import slidev_programs
from slideproof.experiments.review import Models, ReviewSettings, Rules, run_review
from slideproof.experiments.review.formats import Slidev
from slideproof.experiments.review.scripted_proposer import write_draft
from slideproof.experiments.review.tokens import token_counter
from slideproof.harness.models import Request, ScriptedServer
from timing import corpus, print_table, time_call

OFFLINE = 'theme: default\nfavicon: "data:,"\nfonts: {provider: none}'


def token_rows(label: str, summary: dict) -> Iterator[list]:
    for name in ("dual", "single"):
        arm = summary[f"{name}_agent"]
        calls = arm["tokens_per_call"]
        peaks = [max(c["prompt_tokens"] for c in calls if c["round"] <= r["round"]) for r in arm["rounds"]]
        totals = (f"{arm[key]:,}" for key in ("draft_and_first_review_tokens", "total_tokens"))
        yield [label, name, arm["rounds"][0]["pages"], " / ".join(f"{peak:,}" for peak in peaks), *totals]


def never_content(paper: Path, folder: Path) -> dict:
    """The worst case: five rounds, in each of which every page is faulted and written again."""
    draft, edits = write_draft(read_paper(paper), Rules()), itertools.count()

    def answer(request: Request) -> str:
        text, edit = request.messages[-1].text, next(edits)
        if text.startswith("<paper>"):
            return draft
        if not request.messages[-1].images:
            return "\n".join(
                f"=== page {n} ===\n{p.body}\n\n<!-- {edit} -->" for n, p in enumerate(split_pages(draft), 1)
            )
        issue = {
            "issue_type": "layout",
            "severity": "medium",
            "suggestion": "Balance the page, and say it in fewer words.",
        }
        issues = [{"page": int(number), **issue} for number in re.findall(r"\d+", text)]
        return json.dumps({"overall_score": 70, "pass": False, "issues": issues})

    with token_counter("openai") as counter, ScriptedServer(answer, count=counter) as server:
        return run_review(
            ReviewSettings(paper, models=Models("scripted", base_url=server.base_url), max_rounds=5), folder
        ).summary


def tokens(scratch: Path) -> None:
    paper, rows = corpus() / "papers/attention-is-all-you-need.pdf", []
    for provider in ("openai", "anthropic", "gemini"):
        settings = ReviewSettings(paper, models=Models(provider=provider), dry_run=True)
        rows += token_rows(provider, run_review(settings, scratch / provider).summary)
    rows += token_rows("openai, every page faulted every round", never_content(paper, scratch / "worst"))
    columns = ["image formula", "arm", "pages", "peak context after each round", "draft and one review", "total"]
    print_table("Tokens of a rehearsal (scripted model, o200k_base)", columns, rows)


def cold_export(deck: Path, pages: int) -> float:
    """In a project of its own, with nothing cached."""
    slidev, browser = slidev_programs(sandbox=True)
    project = Path(shutil.copytree(deck.parent, deck.parent.with_name("export")))
    (project / "package.json").write_text("{}")
    (project / "node_modules").mkdir()
    packages = {str(project / "node_modules" / p.name): p for p in (slidev / "node_modules").iterdir() if p.is_dir()}
    shown = {str(slidev): slidev, str(browser.parent): browser.parent, **packages}
    command = [slidev / "bin/node", "node_modules/@slidev/cli/bin/slidev.mjs", "export", deck.name, "--format", "png"]
    command += ["--output", "out", "--executable-path", browser, "--timeout", "300000", "--scale", "1"]
    confined = Sandbox(str(project), {str(project): project}, shown).wrap(command)
    started = time.perf_counter()
    done = run(confined, env=bare_environment("/tmp"), timeout=900)
    assert len(list(project.glob("out/*.png"))) == pages, done.complaint
    return time.perf_counter() - started


def rendering(scratch: Path) -> None:
    book = corpus() / "slidev/v9-dual_round1"
    deck = scratch / "deck/slides.md"
    (deck.parent / "public").mkdir(parents=True)
    for figure in (book / "public").iterdir():
        shutil.copyfile(figure, deck.parent / "public" / figure.name)
    cover, *rest = split_pages((book / "slides.md").read_text())
    pages = [Page(cover.body, OFFLINE), *rest]
    deck.write_text(join_pages(pages))
    export = cold_export(deck, len(pages))
    times = {
        "`slidev export`, cold": export,
        "our first round, cold": time_call(lambda: render_slidev(deck, width=Slidev.width), 1),
    }
    edits = itertools.count()
    with SlidevRenderer() as renderer:
        renderer(deck, width=Slidev.width)

        def later_round(changed: int, width: int = Slidev.width) -> None:
            edit = next(edits)
            edited = [Page(f"{page.body}\n\nEdit {edit}", page.frontmatter) for page in pages[:changed]]
            deck.write_text(join_pages([*edited, *pages[changed:]]))
            assert sum(not slide.cached for slide in renderer(deck, width=width)) == changed
            renderer.lint(deck)

        for changed in (3, 10, len(pages)):
            times[f"a later round, {changed} pages changed"] = time_call(lambda n=changed: later_round(n), 3)
        times["the same at 1,280 pixels, as `deck render` draws"] = time_call(lambda: later_round(len(pages), 1280), 3)
    rows = [[name, f"{seconds:.2f}", f"{export / seconds:.1f}x"] for name, seconds in times.items()]
    print_table("Rendering the book's 20-page deck", ["", "seconds", "against the export"], rows)


if __name__ == "__main__":
    if not installed("slidev"):
        print("Skipped: run `slideproof setup slidev` first.")
    else:
        with tempfile.TemporaryDirectory() as folder:
            rendering(Path(folder))
            tokens(Path(folder))
