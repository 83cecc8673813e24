"""Seals, signatures and the audit, as an auditor meets them."""

import json
import os
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path
from xml.etree import ElementTree

import pytest
from securesystemslib.dsse import Envelope
from securesystemslib.signer import SSlibKey
from slideproof.base.errors import InputError
from slideproof.base.files import PRODUCT_ROOT, sha256_file
from slideproof.validators import audit_run, check_seal, find_runs, finish_run
from slideproof.validators.audit import audit, trusted_signers
from slideproof.validators.seal import seal
from slideproof.validators.signing import generate_keys, load_public_key
from support.book_runs import changed, honest_turns, stand_in_protocol, write_book_run

RULES = stand_in_protocol()


def small_run(folder, sign=None, **changes):
    write_book_run(folder, "claude", changed(honest_turns(), **changes))
    finish_run(folder, protocol=RULES, sign=sign, isolate=False)
    return folder


def problems(folder, **options):
    return [(problem.rule, problem.message) for problem in audit_run(folder, RULES, isolate=False, **options).problems]


def replace_in(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


@pytest.mark.parametrize(
    ("damage", "expected"),
    [
        (lambda run: (run / "prompt.txt").write_text("x"), ("tampered", "prompt.txt is changed")),
        (lambda run: (run / "prompt.txt").unlink(), ("incomplete", "prompt.txt is missing")),
        (lambda run: (run / "workspace/report.html").touch(), ("tampered", "workspace/report.html is added")),
        (lambda run: (run / "workspace/etc").symlink_to("/etc"), ("tampered", "workspace/etc is added")),
        (lambda run: os.mkfifo(run / "pipe"), ("tampered", "pipe is added")),
        (lambda run: (run / "manifest.json").unlink(), ("unsealed", "it has no manifest.json")),
        (lambda run: (run / "manifest.json").write_text("[]"), ("tampered", "manifest.json is unreadable")),
        (lambda run: replace_in(run / "manifest.json", "seal/1", "seal/2"), ("tampered", "its format")),
        (lambda run: replace_in(run / "manifest.json", '"custom"', '"official"'), ("tampered", "its standing")),
        (lambda run: replace_in(run / "comparison.json", "pinned", "fine"), ("tampered", "comparison.json is changed")),
    ],
)
def test_tampering_is_named_and_is_not_a_changed_verdict(tmp_path, damage, expected):
    damage(small_run(tmp_path))
    ((rule, message),) = problems(tmp_path)
    assert rule == expected[0] and expected[1] in message


def test_a_recorded_failure_is_reproduced_and_a_forged_pass_is_not(tmp_path):
    run = small_run(tmp_path, look=None)
    assert problems(run) == [] and problems(run, require_official=True)[0][0] == "not-official"
    replace_in(run / "comparison.json", "false", "true")
    manifest = json.loads((run / "manifest.json").read_text().replace("false", "true"))
    seal(run, "run", manifest | {"comparison_sha256": sha256_file(run / "comparison.json")})
    ((rule, message),) = problems(run)
    assert rule == "changed" and message.startswith("thumbnail_visually_inspected passed, now fail")


def test_a_seal_survives_git_zip_reports_and_caches(tmp_path):
    (tmp_path / "repo/run/workspace").mkdir(parents=True)
    (tmp_path / "repo/run/workspace/cafe\u0301.txt").write_text("a\nb\n")
    run = small_run(tmp_path / "repo/run")
    git = ["git", "-c", "core.autocrlf=true", "-c", "user.name=a", "-c", "user.email=a@example.org"]
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "run"], ["clone", "-q", ".", "../clone"]):
        subprocess.run([*git, *command], cwd=run.parent, check=True)
    shutil.unpack_archive(
        shutil.make_archive(tmp_path / "run", "zip", tmp_path / "clone/run"), moved := tmp_path / "moved"
    )
    (moved / "workspace/cafe\u0301.txt").rename(moved / "workspace/caf\u00e9.txt")
    for name in ("report.html", ".DS_Store"):
        (moved / name).touch()
    assert problems(moved) == []


def test_a_link_that_was_sealed_may_be_lost_but_not_turned(tmp_path):
    (link := tmp_path / "skill").symlink_to("/skills/pptx")
    assert problems(small_run(tmp_path)) == []
    link.unlink()
    assert problems(tmp_path) == []
    link.symlink_to("/skills/other")
    assert problems(tmp_path) == [("tampered", "skill is changed")]


def test_trust_refuses_unsigned_foreign_and_resealed_runs(tmp_path):
    (public, _), _ = generate_keys(tmp_path / "ours"), generate_keys(tmp_path / "theirs")
    signers, run = trusted_signers([public]), small_run(tmp_path / "run", sign=tmp_path / "ours")
    assert problems(run, signers=signers) == []
    signature = (run / "manifest.dsse.json").read_bytes()
    (run / "prompt.txt").write_text("another prompt")
    for key, message in ((None, "not signed"), (tmp_path / "theirs", "not trusted")):
        (run / "manifest.json").unlink()
        finish_run(run, protocol=RULES, sign=key, isolate=False)
        assert problems(run) == [] and message in problems(run, signers=signers)[0][1]
    (run / "manifest.dsse.json").write_bytes(signature)
    assert [rule for rule, _ in problems(run, signers=signers)] == ["tampered", "untrusted"]


def test_the_signature_is_a_standard_envelope(tmp_path):
    public, key_id = generate_keys(tmp_path / "key")
    run = small_run(tmp_path / "run", sign=tmp_path / "key")
    envelope = Envelope.from_dict(json.loads((run / "manifest.dsse.json").read_text()))
    assert key_id in envelope.verify([SSlibKey.from_crypto(load_public_key(public), keyid=key_id)], 1)
    assert json.loads(envelope.payload)["subject"][0]["digest"]["sha256"] == sha256_file(run / "manifest.json")


def test_keygen_keeps_its_key_private_and_never_overwrites(cli, tmp_path):
    made = json.loads(cli("keygen", "--json").stdout)
    key = tmp_path / made["private_key"]
    before = key.read_bytes()
    assert key.stat().st_mode & 0o777 == 0o600 and cli("keygen").returncode == 2 and key.read_bytes() == before
    with pytest.raises(InputError, match="public key"):
        trusted_signers([key])


def test_a_campaign_is_found_and_covers_its_runs(tmp_path):
    small_run(tmp_path / "runs/1")
    (tmp_path / "scores.csv").write_text("1\n")
    seal(tmp_path, "trials")
    assert [(result.kind, result.ok) for result in audit([tmp_path], RULES)] == [("trials", True), ("run", True)]
    shutil.rmtree(tmp_path / "runs/1")
    assert check_seal(tmp_path).problems[0].file == "runs/1/manifest.json"
    (tmp_path / "manifest.json").unlink()
    assert [result.ok for result in audit([tmp_path])] == [False]


def test_a_run_that_lost_its_protocol_is_still_found_and_no_run_is_an_error(cli, tmp_path):
    assert cli("audit", ".").returncode == 2
    (small_run(tmp_path / "deep/er") / "experiment_protocol.json").unlink()
    assert find_runs([tmp_path, tmp_path / "deep"]) == [tmp_path / "deep/er"]


def test_the_action_audits_and_writes_junit_and_sarif(run, tmp_path):
    bad = shutil.copytree(run, run.with_name("<bad> & co"))
    (bad / "prompt.txt").write_text("changed")
    (tmp_path / "slideproof").symlink_to(Path(sys.executable).parent.parent)
    script = textwrap.dedent((PRODUCT_ROOT / "action.yml").read_text().rpartition("run: |\n")[2])
    inputs = {"PATHS": "runs\n", "JUNIT": "a.xml", "SARIF": "a b.sarif", "RUNNER_TEMP": str(tmp_path)}
    done = subprocess.run(["bash", "-e", "-c", script], cwd=tmp_path, env=os.environ | inputs, capture_output=True)
    assert done.returncode == 1 and b"1 of 2 passed" in done.stdout, done.stderr
    cases = {case.get("name"): case.find("failure") for case in ElementTree.parse(tmp_path / "a.xml").iter("testcase")}
    assert cases["runs/a run é"] is None and cases["runs/<bad> & co"].get("message") == "prompt.txt is changed"
    (result,) = json.loads((tmp_path / "a b.sarif").read_text())["runs"][0]["results"]
    assert result["ruleId"] == "tampered"
    assert (
        result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "runs/%3Cbad%3E%20%26%20co/prompt.txt"
    )


def test_the_books_own_runs(corpus, tmp_path):
    *claude, kimi = audit([corpus / "book-runs"])
    assert [(run.ok, run.recorded, run.outcome) for run in claude] == [(True, False, "reproduced")] * 4
    assert not kimi.ok and kimi.problems[0].message == "kimi_stream.jsonl is missing"
    for file in ("claude_stream.jsonl", "official_skill_receipt.json", "comparison.json", "experiment_protocol.json"):
        copy = shutil.copytree(claude[1].path, tmp_path / file, copy_function=shutil.copyfile)
        replace_in(copy / file, "pptx", "docx")
        assert [found.file for found in check_seal(copy, book_format=True).problems] == [file]
