import json
import shutil
import subprocess
import sys

import pytest
from playwright.sync_api import sync_playwright
from slideproof.base.programs import find_chromium

MARKUP = '</pre></details><script>document.title="ran"</script><img id="planted" src=x onerror="alert(1)">{{ 7*7 }}'
KEY = "sk-ant-api03-" + "Qx9" * 20


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """An honest run, and a copy that has markup and a key in the agent's text and a damaged crop."""
    root = tmp_path_factory.mktemp("runs")
    command = [sys.executable, "-m", "slideproof.cli", "run", "--output", root / "honest"]
    subprocess.run(command, check=True, capture_output=True, cwd=root)
    spoiled = shutil.copytree(root / "honest", root / "é <b>#spoiled")
    stream = spoiled / "builtin_stream.jsonl"
    lines = [json.loads(line) for line in stream.read_text().splitlines()]
    lines[1]["text"] = lines[-1]["text"] = f"{MARKUP} {KEY}"
    stream.write_text("".join(json.dumps(line) + "\n" for line in lines))
    manifest = spoiled / "workspace/source_visuals/manifest.json"
    entries = json.loads(manifest.read_text())
    entries[0] |= {"caption": MARKUP, "label": MARKUP}
    (manifest.parent / entries[1]["file"].rpartition("/")[2]).write_bytes(b"\x89PNG")
    manifest.write_text(json.dumps([*entries, 7]))
    return root


@pytest.fixture(scope="module")
def page():
    if not (chromium := find_chromium()):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        yield browser.new_page()
        browser.close()


def test_a_runs_page_is_whole_linked_and_self_contained(runs, page):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(address := (runs / "honest/report.html").as_uri())
    assert [url for url in requests if not url.startswith("data:")] == [address]
    assert "rehearsal" in page.inner_text(".notice") and page.inner_text("h1 .badge") == "passed"
    assert page.locator("#gates .badge.pass").count() == page.locator("#gates tr").count() - 1 >= 15
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    assert page.evaluate("[...document.links].every(link => document.querySelector(link.hash))")
    assert page.locator(".gallery img").count() >= 6 and page.locator(".place i").count() >= 3
    page.locator("#gates tr", has_text="pptx_skill_invoked").locator("a").first.click()
    assert "read_skill" in page.inner_text(":target")


def test_the_agents_markup_stays_text_and_its_key_is_not_shown(runs, page, cli, tmp_path):
    assert cli("report", runs / "é <b>#spoiled", "-o", "page.html").returncode == 0
    page.goto((tmp_path / "page.html").as_uri())
    assert page.locator("script, #planted").count() == 0 and page.title() == "é <b>#spoiled: not passed"
    assert MARKUP in page.text_content("body") and KEY[13:30] not in page.content()
    assert "builtin_stream.jsonl is changed" in page.inner_text("body")


def test_the_index_leads_to_each_run_and_writes_into_none(runs, page, cli, tmp_path):
    before = {path: path.stat().st_mtime_ns for path in runs.rglob("*")}
    assert json.loads(cli("report", runs, "--json").stdout) == {"output": "index.html"}
    assert before == {path: path.stat().st_mtime_ns for path in runs.rglob("*")}
    page.goto((tmp_path / "index.html").as_uri())
    assert page.locator("#runs .badge").all_inner_texts() == ["passed", "not passed"]
    page.get_by_role("link", name="spoiled").click()
    assert page.title().endswith("not passed")


def test_a_run_with_nothing_in_it_still_gets_a_page(runs, cli, tmp_path):
    run = shutil.copytree(runs / "honest", tmp_path / "bare")
    shutil.rmtree(run / "workspace")
    (run / "builtin_stream.jsonl").unlink()
    assert cli("report", run).returncode == 0
    assert "The timeline cannot be shown" in (run / "report.html").read_text()


def test_the_trace_is_exported_as_atif_and_the_seal_holds(runs, cli, tmp_path):
    run = shutil.copytree(runs / "honest", tmp_path / "copy")
    assert cli("report", run, "--atif").returncode == cli("audit", run).returncode == 0
    assert json.loads((run / "trajectory.json").read_text())["schema_version"].startswith("ATIF")


def test_evidence_is_never_written_over(runs, cli):
    done = cli("report", runs / "honest", "-o", runs / "honest/run.json")
    assert done.returncode == 2 and "inside the run" in done.stderr
    assert cli("report", "nowhere").returncode == 2
