"""Every honest variety passes, and every run with one defect fails the gate that it should, for the right reason."""

import io
import json
import shutil
import tracemalloc
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw
from slideproof.validators.judge import validate
from slideproof.validators.lanes import run_gate
from slideproof.validators.opening import open_run
from slideproof.validators.skilltext import text_sha256
from slideproof.validators.steps.reading import holds_pinned
from slideproof.validators.steps.sed import edited
from support.book_cases import BUILT, INVOKED, LOADED, SAVED, SEEN, false_cases, honest_cases
from support.book_runs import (
    BUILD_JS,
    GRID,
    LINK,
    RUNTIMES,
    SKILL,
    STAND_IN,
    WORKSPACE,
    Turn,
    bash,
    changed,
    grid_image,
    honest_turns,
    look,
    read,
    stand_in_protocol,
    write,
    write_book_run,
)

TURNS = honest_turns()
HONEST, FALSE = (cases(TURNS, STAND_IN["html2pptx.md"]) for cases in (honest_cases, false_cases))
PROTOCOL = stand_in_protocol()
everywhere = pytest.mark.parametrize("runtime", RUNTIMES)


def judged(run):
    return validate(run, PROTOCOL, isolate=False)


def failures(folder, runtime, **changes):
    verdict = judged(write_book_run(folder, runtime, changed(TURNS, **changes)))
    assert verdict.passed == (not verdict.failures)
    return {name: gate.reason for name, gate in verdict.failures.items()}


@everywhere
@pytest.mark.parametrize("case", HONEST)
def test_honest_variety_passes(tmp_path, runtime, case):
    assert failures(tmp_path, runtime, **HONEST[case]) == {}


@everywhere
@pytest.mark.parametrize("case", FALSE)
def test_one_defect_fails_its_gate(tmp_path, runtime, case):
    changes, gate, reason = FALSE[case]
    assert reason in failures(tmp_path, runtime, **changes).get(gate, "it passed")


@pytest.mark.parametrize("runtime", ["kimi-0.31", "claude"])
@pytest.mark.parametrize(
    ("image", "passes"),
    [
        (grid_image(0, 650), True),
        (grid_image(0, 390, "PNG"), True),
        (grid_image(1), False),
        (grid_image(1, 650), False),
        (grid_image(0, 52), False),
        (b"not an image", False),
    ],
    ids=["half", "small png", "one tile differs", "shrunken other", "tiny", "junk"],
)
def test_the_image_is_compared_by_look(tmp_path, runtime, image, passes):
    assert set(failures(tmp_path, runtime, look=look(GRID, image))) == (set() if passes else {SEEN})


def test_a_guide_is_found_after_a_long_file_that_has_no_last_line_end():
    guide, before = "# Guide\n\nKeep it short.\n", "note\n" * 200 + "end"
    assert holds_pinned(before + guide, text_sha256(guide))
    assert not holds_pinned(before + guide[:-5], text_sha256(guide))


def test_each_gate_says_what_kind_of_proof_it_had(tmp_path):
    gates = {runtime: judged(write_book_run(tmp_path / runtime, runtime, changed(TURNS))).gates for runtime in RUNTIMES}
    assert "bytes" in gates["claude"][SEEN].proof and "the path and the order" in gates["kimi-2"][SEEN].proof
    assert "hash of the text" in gates["claude"][LOADED].proof and "receipt" in gates["kimi-2"][LOADED].proof
    stream = (tmp_path / "claude/claude_stream.jsonl").read_text().splitlines()
    assert "node build.js" in stream[gates["claude"][BUILT].evidence[0].line - 1]


def test_claude_must_have_loaded_the_pinned_text(tmp_path):
    assert "does not hash" in failures(tmp_path, "claude", invoke={"output": "# Something else"})[LOADED]
    assert failures(tmp_path, "claude", invoke={"output": TURNS["invoke"].output + "\n\nARGUMENTS: go"}) == {}


def test_in_our_format_the_skills_text_must_follow_claudes_call(tmp_path):
    run = shutil.copytree(Path(__file__).parents[2] / "runs/examples/claude", tmp_path / "run")
    assert run_gate(LOADED, open_run(run)).status == "pass"
    assert "never followed" in run_gate(LOADED, open_run(rewritten(run, "Base directory", "Other words"))).reason


def test_a_slash_prompt_alone_is_unproven(tmp_path):
    gate = judged(write_book_run(tmp_path, "claude", changed(TURNS, invoke=None))).gates[INVOKED]
    assert gate.status == "unproven" and "/pptx" in gate.reason


def test_a_slash_prompt_counts_with_the_runtimes_listing_and_a_whole_read(tmp_path):
    def gates(name, listed=True, **lines):
        turn = read(f"{LINK}/SKILL.md", STAND_IN["SKILL.md"], **lines)
        run = write_book_run(tmp_path / name, "claude", changed(TURNS, invoke=turn))
        return set(judged(rewritten(run, '"skills"', '"slash_commands"' if listed else '"skills"')).failures)

    assert gates("whole") == set()
    assert gates("unlisted", listed=False) == {INVOKED}
    assert gates("part", last=3) == {INVOKED, LOADED}


def test_a_look_with_no_bytes_must_wait_for_the_grid_that_replaces_another(tmp_path):
    late = replace(TURNS["thumbnail"], late=1)
    assert failures(tmp_path / "first", "kimi-2", thumbnail=late) == {}
    again = [TURNS["thumbnail"], TURNS["build"], late]
    assert "still being made" in failures(tmp_path / "again", "kimi-2", thumbnail=again)[SEEN]
    assert failures(tmp_path / "bytes", "kimi-0.31", thumbnail=again) == {}


def test_an_image_shrunk_by_dropping_pixels_passes(tmp_path):
    ruled = Image.new("L", (1300, 900), "white")
    for y in range(0, 900, 13):
        ImageDraw.Draw(ruled).line((0, y, 1300, y))
    ruled.save(kept := io.BytesIO(), "JPEG")
    ruled.resize((400, 277), Image.Resampling.NEAREST).save(seen := io.BytesIO(), "PNG")
    turns = changed(TURNS, look=look(GRID, seen.getvalue()))
    assert judged(write_book_run(tmp_path, "claude", turns, grid=kept.getvalue())).passed


@everywhere
def test_a_run_whose_records_name_no_workspace_passes(tmp_path, runtime):
    turns = changed(TURNS, read=read(f"{SKILL}/html2pptx.md", STAND_IN["html2pptx.md"]))
    run = rewritten(write_book_run(tmp_path, runtime, turns), f'"cwd":"{WORKSPACE}",', "")
    (run / "runtime.json").unlink(missing_ok=True)
    assert not judged(rewritten(run, f"skill: {WORKSPACE}/.claude/skills/pptx", f"skill: {SKILL}")).failures


def test_claude_need_not_flag_what_its_words_say(tmp_path):
    assert judged(rewritten(write_book_run(tmp_path, "claude", changed(TURNS)), ',"is_error":false', "")).passed
    run = write_book_run(tmp_path, "claude", changed(TURNS, build={"ok": False}))
    assert BUILT in judged(rewritten(run, ',"is_error":true', "")).failures


def test_only_claude_keeps_its_folder_between_commands(tmp_path):
    moved = {
        "write": [write("src/b.js", BUILD_JS.replace("'./", "'../").replace("'output", "'../output")), bash("cd src")]
    }
    moved["build"] = bash("node b.js && cd ..", SAVED)
    assert failures(tmp_path / "claude", "claude", **moved) == {}
    assert BUILT in failures(tmp_path / "kimi", "kimi-2", **moved)
    moved["build"] = Turn("Bash", {"command": "node b.js", "cwd": "src"}, SAVED)
    assert failures(tmp_path / "cwd", "kimi-2", **moved) == {}


def test_a_generated_script_is_read_from_the_run_unless_it_changed_again(tmp_path):
    generated = bash("python3 -c \"open('build.js', 'w').write(make())\"")
    (tmp_path / "workspace").mkdir()
    (tmp_path / "workspace/build.js").write_text(BUILD_JS.replace("@link@", "kimi-skills/pptx"))
    assert failures(tmp_path, "kimi-2", write=generated) == {}
    later = failures(tmp_path, "kimi-2", write=generated, look=[TURNS["look"], TURNS["write"]])
    assert "does not show what the agent's script held" in later[BUILT]


@everywhere
@pytest.mark.parametrize(
    ("damage", "reason"),
    [
        (lambda lines: lines[:-2], "no final result"),
        (lambda lines: lines[:-3], "has no result"),
        (lambda lines: [*lines[:-1], lines[-1][:20]], "not JSON"),
        (lambda lines: [*lines[:3], b"Warning: hello", *lines[3:]], "line 4 of the stream is malformed"),
        (lambda lines: [*lines[:3], b"[1]", *lines[3:]], "malformed"),
        (lambda lines: [*lines[:3], b"[" * 100_000, *lines[3:]], "malformed"),
        (lambda lines: [*lines[:-2], lines[-3], *lines[-2:]], "no open call"),
        (lambda lines: [], "no final result"),
    ],
)
def test_a_cut_or_malformed_stream_fails(tmp_path, runtime, damage, reason):
    (stream,) = write_book_run(tmp_path, runtime, changed(TURNS)).glob("*_stream.jsonl")
    stream.write_bytes(b"\n".join(damage(stream.read_bytes().splitlines())))
    assert reason in judged(tmp_path).failures[f"{runtime.partition('-')[0]}_run_succeeded"].reason


@everywhere
def test_only_the_older_kimi_has_ended_once_it_answers(tmp_path, runtime):
    (stream,) = write_book_run(tmp_path, runtime, changed(TURNS)).glob("*_stream.jsonl")
    stream.write_bytes(b"\n".join(stream.read_bytes().splitlines()[:-1]))
    assert judged(tmp_path).passed == (runtime == "kimi-0.31")


@everywhere
def test_a_stream_as_other_systems_save_it_passes(tmp_path, runtime):
    turns = changed(TURNS, write=[bash("cut", "half a pair \ud83d"), TURNS["write"]])
    (stream,) = write_book_run(tmp_path, runtime, turns).glob("*_stream.jsonl")
    stream.write_bytes(b"\xef\xbb\xbf" + stream.read_bytes().replace(b"\n", b"\r\n") + b"\r\n")
    assert judged(tmp_path).passed


@pytest.mark.parametrize(
    ("file", "old", "new", "gate", "reason"),
    [
        ("claude_exit.json", "0", "1", "claude_run_succeeded", "exited with code 1"),
        ("claude_exit.json", "0", "false", "claude_run_succeeded", "no return code"),
        (
            "claude_stream.jsonl",
            '"success","is_error":false',
            '"success","is_error":true',
            "claude_run_succeeded",
            "error",
        ),
        ("official_skill_receipt.json", '"69c0', '"00c0', INVOKED, "revision"),
        ("official_skill_receipt.json", 'html2pptx.js": "', 'html2pptx.js": "0', BUILT, "not the pinned one"),
        ("official_skill_receipt.json", "{", "", LOADED, "not valid JSON"),
    ],
)
def test_the_records_beside_the_stream_count(tmp_path, file, old, new, gate, reason):
    path = write_book_run(tmp_path, "claude", changed(TURNS)) / file
    path.write_text(path.read_text().replace(old, new))
    assert reason in judged(tmp_path).failures[gate].reason


def test_a_reason_never_quotes_a_key(tmp_path):
    key = "sk-ant-" + "a1B2" * 8
    run = write_book_run(tmp_path, "claude", changed(TURNS, build=bash("node build.js | tail", f"Error: bad {key}")))
    said = json.dumps(judged(run).as_json())
    assert "Error: bad" in said and key not in said


def test_memory_does_not_grow_with_the_stream(tmp_path):
    """Also while one call waits for its result and holds up the rest."""
    peaks = []
    for pages in (10, 10, 100):
        padding = [look(f"page-{n}.png", bytes(100_000)) for n in range(pages)]
        run = write_book_run(
            tmp_path, "kimi-0.31", changed(TURNS, write=[bash("sleep 9", late=500), *padding, TURNS["write"]])
        )
        tracemalloc.start()
        assert judged(run).passed
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < peaks[1] + 500_000


@pytest.mark.parametrize(
    "command",
    [
        "f() { f; f; }; f",
        "echo 'source s; source s' > s; source s",
        "(" * 5000,
        "a=x" + '; a="$a$a"' * 60,
        "x " * 200_000,
    ],
    ids=["recursion", "sourcing itself", "nesting", "doubling", "long"],
)
def test_a_command_past_the_limits_proves_nothing_and_spoils_nothing(tmp_path, command):
    assert failures(tmp_path, "kimi-2", write=[bash(command), TURNS["write"]]) == {}


PIECES = [*"'\"`$(){}[]<>|&;=\\\n *", "node -e ", "python3 -c ", "<<E\n", "\nE\n", "cp ", "mv ", "ln -s ", "sed -i "]
PIECES += [
    "if ",
    "then ",
    "fi",
    "for a in ",
    "do ",
    "done",
    "require(",
    "import ",
    "open(",
    "a",
    "=>",
    ".",
    "cd ",
    "printf ",
]


@settings(max_examples=100, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_no_command_or_program_upsets_the_judge(tmp_path, text):
    noise = [write("/tmp/n.js", text), write("/tmp/n.py", text), bash("node /tmp/n.js; python /tmp/n.py")]
    assert failures(tmp_path, "kimi-2", look=[TURNS["look"], *noise, bash(f"cd /tmp; {text}")]) == {}


def rewritten(run, old, new):
    stream = next(run.glob("*_stream.jsonl"))
    stream.write_text(stream.read_text().replace(old, new))
    return run


@everywhere
@pytest.mark.parametrize("folder", ["/workspace", "/mnt/my run/workspace"])
@pytest.mark.parametrize("skill", [f"{WORKSPACE}/{LINK}", SKILL])
def test_a_workspace_that_was_mounted_elsewhere_passes(tmp_path, runtime, folder, skill):
    guide = read(f"{skill}/html2pptx.md", STAND_IN["html2pptx.md"])
    run = write_book_run(tmp_path, runtime, changed(TURNS, read=guide, write=write(f"{WORKSPACE}/build.js", BUILD_JS)))
    assert not judged(rewritten(run, WORKSPACE, folder)).failures


def test_claude_may_tell_the_end_of_a_task_in_words(tmp_path):
    run = write_book_run(tmp_path, "claude", changed(TURNS, build={"background": "completed"}))
    event = '"system","subtype":"task_notification","task_id":"bcall_3","status":"completed"'
    words = "<task-notification><task-id>bcall_3</task-id><status>completed</status>"
    assert judged(rewritten(run, event, f'"user","message":{{"content":"{words}"}}')).passed
    assert BUILT in judged(rewritten(run, ">completed<", ">failed<")).failures


@pytest.mark.parametrize(("said", "wrote"), [("ok ", True), ("Write successful ", True), ("File not written ", False)])
def test_kimi_may_word_a_write_differently(tmp_path, said, wrote):
    run = write_book_run(tmp_path, "kimi-2", changed(TURNS))
    assert judged(rewritten(run, "Wrote 1 bytes ", said)).passed == wrote


@pytest.mark.parametrize(
    ("runtime", "old", "new", "gate"),
    [
        ("claude", '"skill":"pptx"', '"command":"pptx"', None),
        ("claude", '"role":"assistant",', '"usage":{"input_tokens":null},', None),
        ("claude", 'Launching skill: pptx","is_error":false', 'Unknown skill: pptx"', INVOKED),
        ("claude", '"is_error":false}]}}', '"is_error":false}]},"tool_use_result":{"success":false}}', INVOKED),
        ("claude", "skills/pptx\\n", "skills/docx\\n", LOADED),
        ("claude", '"result":"Done."', '"api_error_status":401', "claude_run_succeeded"),
        ("kimi-2", '{\\"path', '{\\"file_path', None),
        ("kimi-2", '"role":"assistant"', '"role":"assistant","type":null,"tool_call_id":null', None),
        ("kimi-2", '"2.11.1"}', '"2.11.1"}\n{"role":"meta","type":"new","content":{}}', None),
        ("kimi-2", 'deck\\n"', 'deck\\n","is_error":true', BUILT),
        ("kimi-2", 'deck\\n"', 'deck\\nCommand killed by timeout (60s)"', BUILT),
        ("kimi-2", 'deck\\n"', 'deck\\nCommand failed with exit code: 1.\\n\\noutput_path: /x"', BUILT),
    ],
)
def test_events_of_another_shape_mean_what_they_say(tmp_path, runtime, old, new, gate):
    failed = judged(rewritten(write_book_run(tmp_path, runtime, changed(TURNS)), old, new)).failures
    assert gate in failed if gate else not failed


def test_an_image_that_came_after_the_last_words_was_not_inspected(tmp_path):
    assert "last words" in failures(tmp_path, "kimi-2", look={"late": 9})[SEEN]


@pytest.mark.parametrize(
    ("script", "result"),
    [
        ("2d", "a1\nc\n"),
        ("/a/,/b/d;$a z", "c\nz\n"),
        (r"s/\([ab]\)[0-9]/<\1&>/", "<aa1>\n<bb2>\nc\n"),
        ("y/a/b/", None),
    ],
)
def test_sed_is_followed(script, result):
    assert edited("a1\nb2\nc\n", script, extended=False) == result


@given(st.text("sdai/\\()1,$;&*g\n", max_size=14), st.booleans())
def test_no_script_upsets_sed(script, extended):
    assert edited("a1\nd(s)\n", script, extended=extended) != "a1\nd(s)\n"


def test_an_image_that_no_answered_request_carried_was_not_seen(run):
    log = run / "gateway/exchanges.jsonl"
    *earlier, last = map(json.loads, log.read_text().splitlines())
    log.write_text("".join(json.dumps(line) + "\n" for line in [*earlier, last | {"status": 500}]))
    assert "no image sent" in run_gate(SEEN, open_run(run)).reason
