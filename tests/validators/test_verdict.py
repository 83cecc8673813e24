"""Runs in our own format with one defect each, the standing of a run, and gates that go wrong."""

import json
import shutil
import subprocess
import sys

import pytest
from msgspec.structs import replace
from slideproof.validators import finish_run, shipped_protocol, to_atif, validate
from slideproof.validators.skilltext import line_fingerprints
from support.book_runs import RUNTIMES, changed, honest_turns, write_book_run

DISCLOSURE = "only_metadata_before_selection"
OURS = shipped_protocol("paper-deck")
PROCESS = replace(OURS, gates=("source_pdf_hash_matches", "run_succeeded", DISCLOSURE))


def edit_json(path, change):
    change(value := json.loads(path.read_text()))
    path.write_text(json.dumps(value))


def edit_stream(run, tool, change):
    """Change the call of a tool and its result."""
    events = [json.loads(line) for line in (run / "builtin_stream.jsonl").read_text().splitlines()]
    for call in (call for event in events for call in event.get("calls", ()) if call["name"] == tool):
        change(call, next(event for event in events if event.get("id") == call["id"]))
    (run / "builtin_stream.jsonl").write_text("".join(json.dumps(event) + "\n" for event in events))


def record(**fields):
    return lambda run: edit_json(run / "run.json", lambda value: value.update(fields))


def receipt(change):
    return lambda run: edit_json(run / "official_skill_receipt.json", change)


def result(tool, **fields):
    return lambda run: edit_stream(run, tool, lambda _, answer: answer.update(fields))


def prompt_is_skill_text(run):
    receipt(lambda value: value["fingerprints"].extend(line_fingerprints((run / "prompt.txt").read_text())))(run)


def forged_call(call, _):
    call["arguments"] = call["arguments"].replace("scripts/build_deck.py", "other/../scripts/build_deck.py")


DEFECTS = {
    "paper emptied": (lambda run: next(run.glob("workspace/*.pdf")).write_bytes(b""), "source_pdf_hash_matches", "pin"),
    "timed out": (record(stop="deadline"), "builtin_run_succeeded", "deadline"),
    "record lost": (lambda run: (run / "run.json").unlink(), "records_readable", "run.json is missing"),
    "record of a later format": (record(format=2), "records_readable", "$.format"),
    "protocol damaged": (lambda run: (run / "experiment_protocol.json").write_text("{"), "records_readable", "JSON"),
    "gateway record lost": (lambda run: shutil.rmtree(run / "gateway"), DISCLOSURE, "is missing"),
    "skill sent up front": (prompt_is_skill_text, DISCLOSURE, "before it chose"),
    "skill not offered": (receipt(lambda value: value.update(description="Zebra")), DISCLOSURE, "never shown"),
    "skill changed": (receipt(lambda value: value["files_after"].update(x="0")), "build_script_used", "changed during"),
    "no hashes afterwards": (receipt(lambda value: value.pop("files_after")), "skill_md_loaded", "after the run"),
    "SKILL.md cut": (result("read_skill", text="# paper-deck"), "skill_md_loaded", "does not hash"),
    "guide cut": (result("read_skill_file", text="1\t# Outline"), "outline_guide_loaded", "do not hash"),
    "script failed": (result("run_skill_script", ok=False), "build_script_used", "failed"),
    "call forged": (lambda run: edit_stream(run, "run_skill_script", forged_call), "build_script_used", "gateway"),
    "image withheld": (result("view_image", image=None), "thumbnail_visually_inspected", "no image"),
}  # fmt: skip


@pytest.mark.parametrize("defect", DEFECTS)
def test_one_defect_fails_its_gate_even_when_resealed(run, defect):
    damage, gate, reason = DEFECTS[defect]
    damage(run)
    (run / "manifest.json").unlink()
    verdict = finish_run(run, protocol=PROCESS, isolate=False)
    assert not verdict.passed and reason in verdict.failures[gate].reason


def test_validate_gives_the_contract_and_writes_nothing(cli, run):
    before = {path: path.stat().st_mtime_ns for path in run.rglob("*")}
    done = cli("validate", run, "--json")
    verdict = json.loads(done.stdout)
    assert (done.returncode, verdict["passed"], verdict["official_complete"]) == (0, True, False)
    assert verdict["standing"] == "rehearsal"
    assert all(gate["status"] == "pass" and gate["reason"] and "evidence" in gate for gate in verdict["gates"].values())
    assert verdict == json.loads((run / "comparison.json").read_text())["verdict"]
    assert before == {path: path.stat().st_mtime_ns for path in run.rglob("*")}
    table = cli("validate", run, "--require", "official")
    assert table.returncode == 1 and "PASSED: 15 of 15 gates, standing rehearsal" in table.stdout


def test_what_is_not_a_run_is_bad_input(cli, tmp_path):
    assert [cli("validate", path).returncode for path in (tmp_path, tmp_path / "missing")] == [2, 2]


def test_an_unsealed_run_of_ours_passes_only_once_sealed_late(run):
    (run / "manifest.json").unlink()
    verdict = validate(run, PROCESS, isolate=False)
    assert (verdict.passed, verdict.failures, verdict.seal.state) == (False, {}, "unsealed")
    assert finish_run(run, protocol=PROCESS, late=True, isolate=False).passed
    assert validate(run, PROCESS, isolate=False).seal.late


def test_a_run_cannot_choose_its_rules(run):
    edit_json(run / "experiment_protocol.json", lambda value: value.update(experiment_id="2-6", gates=[], steps=[]))
    record(model_source="provider")(run)
    verdict = validate(run, isolate=False)
    assert {"source_pdf_hash_matches", "pptx_skill_invoked"} <= set(verdict.failures)
    edit_json(
        run / "experiment_protocol.json", lambda value: value.update(experiment_id="paper-deck", protocol_version="0")
    )
    assert "of version 0" in validate(run, isolate=False).failures["records_readable"].reason


def test_a_link_out_of_the_run_is_no_evidence(run, tmp_path):
    paper = next(run.glob("workspace/*.pdf"))
    paper.symlink_to(paper.rename(tmp_path / "outside.pdf"))
    verdict = validate(run, PROCESS, isolate=False)
    assert "outside" in verdict.failures["source_pdf_hash_matches"].reason and verdict.seal.state == "tampered"


@pytest.mark.skipif(sys.platform != "linux", reason="optional: lanes are processes only on Linux")
@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ("1 / 0", "ZeroDivisionError"),
        ("os.abort()", "crashed"),
        ("bytearray(2**32)", "memory"),
        ("time.sleep(99)", "limit"),
    ],
)
def test_a_gate_that_goes_wrong_fails_alone(rehearsed, fault, reason):
    program = f"""
import json, os, sys, time
from msgspec.structs import replace
from slideproof.validators import forks, shipped_protocol, validate
from slideproof.validators.gates import deck
deck.zip_valid, forks.MAX_SECONDS = lambda _: {fault}, {1 if "sleep" in fault else 100}
rules = replace(shipped_protocol("paper-deck"), steps=(), gates=("source_pdf_hash_matches", "pptx_zip_valid"))
print(json.dumps({{name: gate.reason for name, gate in validate(sys.argv[1], rules).failures.items()}}))
"""
    failures = json.loads(subprocess.check_output([sys.executable, "-c", program, rehearsed]))
    assert list(failures) == ["pptx_zip_valid"] and reason in failures["pptx_zip_valid"]


@pytest.mark.parametrize("runtime", RUNTIMES)
def test_atif_keeps_each_result_with_its_call(tmp_path, runtime):
    trajectory = to_atif(write_book_run(tmp_path, runtime, changed(honest_turns(), read={"late": 2})))
    steps = trajectory["steps"]
    assert [step["step_id"] for step in steps] == list(range(1, len(steps) + 1)) and steps[0]["source"] == "user"
    calls = [[call["tool_call_id"] for call in step.get("tool_calls", ())] for step in steps]
    results = [sorted(r["source_call_id"] for r in step.get("observation", {}).get("results", ())) for step in steps]
    assert calls == results and sum(map(len, calls)) == 6 and steps[-1]["message"] == "Done."


@pytest.mark.parametrize("runtime", RUNTIMES)
def test_the_books_deck_with_an_honest_stream_passes_the_fifteen_gates(tmp_path, corpus, official_repo, runtime):
    pin = shipped_protocol("2-6").skill
    show = ["git", "-C", official_repo, "show"]
    skill = {name: subprocess.check_output([*show, f"{pin.revision}:{pin.path}/{name}"]).decode() for name in pin.files}
    workspace = shutil.copytree(
        next(corpus.glob("book-runs/*kimi*/workspace")), tmp_path / "workspace", copy_function=shutil.copyfile
    )
    grid = (workspace / "output/full-deck-thumbnail.jpg").read_bytes()
    write_book_run(tmp_path, runtime, changed(honest_turns(skill, grid)), skill, grid)
    edit_json(tmp_path / "experiment_protocol.json", lambda value: value["output"].update(minimum_slides=14))
    verdict = validate(tmp_path, isolate=False)
    assert (verdict.failures, len(verdict.gates), verdict.standing) == ({}, 15, "official")
    assert verdict.passed and not verdict.official_complete and verdict.seal.state == "unsealed"
    assert finish_run(tmp_path, isolate=False).official_complete and validate(tmp_path, isolate=False).official_complete
