"""Protocols: the shipped ones, mistakes in one's own, and another skill with no change to the code."""

import json
import shutil

import pytest
from jsonschema import Draft202012Validator
from slideproof.base.errors import InputError
from slideproof.base.files import PRODUCT_ROOT
from slideproof.validators import load_protocol, shipped_protocol, validate
from slideproof.validators.catalog import OFFICIAL, parse_protocol, protocol_schema
from support.runs import calling, scripted_run

FILES = [PRODUCT_ROOT / "experiment_protocol.json", *sorted(PRODUCT_ROOT.glob("protocols/**/*-*.json"))]
EXAMPLE = PRODUCT_ROOT / "protocols/examples/word-count.json"
CALLS = [
    ("read_skill", {"name": "word-count"}),
    ("read_skill_file", {"name": "word-count", "path": "references/rules.md"}),
    ("write_file", {"path": "poem.txt", "content": "There once was a deck"}),
    ("run_skill_script", {"name": "word-count", "script": "scripts/count.py", "args": ["poem.txt", "count.txt"]}),
]


def test_the_published_schema_is_current():
    Draft202012Validator.check_schema(protocol_schema())
    assert json.loads((PRODUCT_ROOT / "protocols/schema.json").read_text()) == protocol_schema()


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.name)
def test_each_protocol_fits_the_schema_and_survives_being_kept(file):
    Draft202012Validator(protocol_schema()).validate(json.loads(file.read_text()))
    protocol = load_protocol(file)
    assert parse_protocol(json.loads(json.dumps(protocol.as_json()))) == protocol


def test_the_official_protocol_keeps_the_keys_that_the_book_reads():
    kept = shipped_protocol(OFFICIAL).as_json()
    assert kept["paper"]["pdf_sha256"].startswith("bdfaa68d")
    assert [kept["output"][key] for key in ("minimum_slides", "maximum_slides", "minimum_paper_visuals")] == [10, 15, 3]
    assert "$" not in shipped_protocol(OFFICIAL).render_prompt()


@pytest.mark.parametrize(
    ("old", "new", "path"),
    [
        ('"do": "read"', '"do": "skim"', "$.steps[2].do"),
        ('"deadline_seconds": 300', '"deadline_seconds": "soon"', "$.limits.deadline_seconds"),
        ('"limits"', '"limit"', "'limit' was unexpected"),
        ('"SKILL.md": "', '"SKILL.md": "x', "$.skill.files"),
        ('"run_succeeded"', '"run_suceeded"', "$.gates[0]"),
        ('"run_succeeded"', '"source_pdf_hash_matches"', "needs a $.paper"),
        ('"file": "scripts/count.py"', '"file": "scripts/other.py"', "$.steps[3].file"),
        ('"takes": "poem.txt"', '"takes": "../poem.txt"', "$.steps[3].takes"),
        ('"gate": "rules_read"', '"gate": "skill_loaded"', "$.steps[2].gate"),
        ("$skill", "$skil", "$.prompt[0]"),
        ('"$schema"', '"extends": "nothing", "$schema"', "$.extends"),
    ],
)
def test_a_mistake_is_reported_with_its_path(tmp_path, old, new, path):
    (file := tmp_path / "mine.json").write_text(EXAMPLE.read_text().replace(old, new))
    with pytest.raises(InputError) as raised:
        load_protocol(file)
    assert path in str(raised.value) and "mine.json" in str(raised.value)


def test_a_protocol_that_asks_nothing_is_refused():
    with pytest.raises(InputError, match="at least one"):
        parse_protocol({"experiment_id": "x", "protocol_version": "1"})


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_protocol_saved_on_windows_is_the_same(tmp_path, encoding):
    (file := tmp_path / "mine.json").write_text(EXAMPLE.read_text(), encoding=encoding, newline="\r\n")
    assert load_protocol(file) == load_protocol(EXAMPLE)


def test_another_skill_needs_only_a_protocol(tmp_path):
    result = scripted_run(tmp_path / "run", calling(*CALLS), protocol=EXAMPLE, skill=EXAMPLE.with_suffix(""))
    assert (result.folder / "workspace/count.txt").read_text() == "5\n"
    assert result.verdict.passed and "counter_used" in result.verdict.gates
    unaided = validate(result.folder, isolate=False)
    assert not unaided.passed and "--protocol" in unaided.gates["records_readable"].reason

    skill = shutil.copytree(EXAMPLE.with_suffix(""), tmp_path / "word-count")
    lazy = scripted_run(tmp_path / "lazy", calling(CALLS[0], *CALLS[2:]), protocol=EXAMPLE, skill=skill)
    assert list(lazy.verdict.failures) == ["rules_read"]
