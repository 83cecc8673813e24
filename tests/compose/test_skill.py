import json
import os
import re
import subprocess
import sys

import pytest
from PIL import Image
from slideproof.base.files import PRODUCT_ROOT
from slideproof.documents.outline import Slide, parse_outline
from slideproof.documents.paper import SAMPLE_PAPER

SKILL = PRODUCT_ROOT / "skills/paper-deck"


@pytest.fixture
def script(tmp_path):
    def call(name, *args, seed="0"):
        command, env = [sys.executable, SKILL / "scripts" / name, *args], os.environ | {"PYTHONHASHSEED": seed}
        done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True, timeout=300)
        assert "Traceback" not in done.stderr, done.stderr
        return done

    return call


def test_the_skill_follows_the_spec():
    text = (SKILL / "SKILL.md").read_text()
    fields = dict(line.split(": ", 1) for line in text.split("---\n")[1].splitlines())
    assert fields["name"] == SKILL.name and 0 < len(fields["description"]) <= 1024
    assert set(fields) <= {"name", "description", "license", "compatibility", "metadata", "allowed-tools"}
    assert all((SKILL / path).is_file() for path in re.findall(r"(?:scripts|references)/\w+\.\w+", text))


def test_the_reference_shows_a_valid_outline_and_every_field():
    text = (SKILL / "references/outline.md").read_text()
    assert len(parse_outline(json.loads(re.search(r"```json\n(.*?)```", text, re.DOTALL)[1])).slides) == 4
    assert set(re.findall(r"^\| `(\w+)` \|", text, re.MULTILINE)) == set(Slide.__struct_fields__)


def test_inspect_then_build_gives_the_same_bytes_every_time(script, tmp_path):
    decks = []
    for seed in "12":
        assert "Figure 1 (p. " in script("inspect_paper.py", SAMPLE_PAPER, seed=seed).stdout
        done = script("build_deck.py", "draft-outline.json", "--paper", SAMPLE_PAPER, "-o", "out/talk.pptx", seed=seed)
        assert done.returncode == 0 and "No findings." in done.stdout, done.stdout
        decks.append((tmp_path / "out/talk.pptx").read_bytes())
    assert decks[0] == decks[1] and Image.open(tmp_path / "out/full-deck-thumbnail.jpg").format == "JPEG"
    assert len(json.loads((tmp_path / "source_visuals/manifest.json").read_text())) >= 3


def test_build_runs_with_no_paper_and_reports_what_a_paper_lacks(script, tmp_path):
    slide = {"section": "results", "title": "It is 987654 times better", "bullets": ["Really"]}
    (tmp_path / "outline.json").write_text(json.dumps({"title": "Talk", "slides": [slide]}))
    assert script("build_deck.py", "outline.json").returncode == 0
    assert (tmp_path / "output/deck.pptx").exists() and not (tmp_path / "source_visuals").exists()
    report = script("build_deck.py", "outline.json", "--paper", SAMPLE_PAPER).stdout
    assert "slide 2 says 987654, which is not in the paper" in report and '"section": "method"' in report


def test_both_scripts_find_what_a_small_model_leaves_out(script, tmp_path):
    (tmp_path / "my paper.pdf").write_bytes(SAMPLE_PAPER.read_bytes())
    assert "inspect_paper.py 'my paper.pdf'" in script("build_deck.py", "--paper", "my paper.pdf").stderr
    assert "inspect_paper.py 'my paper.pdf'" in script("inspect_paper.py", "PAPER").stderr
    assert script("inspect_paper.py").stdout.endswith("build_deck.py draft-outline.json --paper 'my paper.pdf'\n")
    for args in (["draft-outline.json", "my paper.pdf"], []):
        assert "Built output/my paper.pptx from draft-outline.json" in script("build_deck.py", *args).stdout
    other = json.loads((tmp_path / "draft-outline.json").read_text()) | {"title": "Another Paper"}
    (tmp_path / "outline.json").write_text(json.dumps(other))
    assert "add --paper" in script("build_deck.py").stderr


def test_bad_input_is_exit_2_with_the_cause(script, tmp_path):
    (tmp_path / "outline.json").write_text('{"title": "T", "slides": [{"title": "A"}]}')
    for done, cause in (
        (script("build_deck.py", "outline.json"), "slide 2 (slides[0])"),
        (script("inspect_paper.py", "absent.pdf"), "absent.pdf"),
    ):
        assert done.returncode == 2 and cause in done.stderr
