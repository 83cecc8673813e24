"""What the real programs print for commands that fail, page or move to the background."""

import pytest
from slideproof.base.files import PRODUCT_ROOT
from support.runs import calling, scripted_run

PROTOCOL = PRODUCT_ROOT / "protocols/examples/word-count.json"
COUNT = "python3 /skills/word-count/scripts/count.py poem.txt count.txt"


def run_with(tmp_path, runtime, *commands):
    rules, kimi = "/skills/word-count/references/rules.md", runtime == "kimi"
    pages = [
        {"path": rules, "line_offset": n, "n_lines": 2} if kimi else {"file_path": rules, "offset": n, "limit": 2}
        for n in (3, 1)
    ]
    calls = [("Skill", {"skill": "word-count"}), *(("Read", page) for page in pages), *(("Bash", c) for c in commands)]
    result = scripted_run(tmp_path / "run", calling(*calls), runtime, protocol=PROTOCOL, skill=PROTOCOL.with_suffix(""))
    return {name: gate.reason for name, gate in result.verdict.failures.items()}


@pytest.mark.parametrize("runtime", ["kimi", "claude"])
def test_a_command_that_outlasts_its_timeout_and_ends_well_counts(tmp_path, need, runtime):
    need(runtime, "bwrap")
    slow = {"command": f"echo a > poem.txt; python3 -c 'import time; time.sleep(3)' && {COUNT}"}
    slow["timeout"] = 1 if runtime == "kimi" else 1000
    wait = {"command": "until [ -f count.txt ]; do sleep 0.2; done; sleep 1"}
    assert run_with(tmp_path, runtime, slow, wait) == {}


@pytest.mark.parametrize("runtime", ["kimi", "claude"])
def test_failures_do_not_count_however_they_are_masked(tmp_path, need, runtime):
    need(runtime, "bwrap")
    masks = ["", " || true", " 2>&1 | tail -1", " 2>/dev/null; echo Counted"]
    commands = [{"command": COUNT + mask} for mask in masks]
    commands += [{"command": COUNT, "run_in_background": True, "description": "count"}, {"command": "sleep 1"}]
    assert list(run_with(tmp_path, runtime, *commands)) == ["counter_used"]
