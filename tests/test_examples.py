"""The committed runs stay whole, reproduce their verdicts, and name no machine."""

import re

from slideproof.base.files import PRODUCT_ROOT
from slideproof.validators.audit import audit
from support.runs import kept_bytes

RUNS = PRODUCT_ROOT / "runs"


def test_each_example_reproduces_its_verdict():
    found = {result.path.rpartition("/")[2]: (result.ok, result.recorded) for result in audit([RUNS / "examples"])}
    passing = dict.fromkeys(("builtin", "kimi", "claude"), (True, True))
    assert found == passing | {"only-talks": (True, False)}


def test_no_committed_run_holds_a_path_of_its_machine():
    kept = kept_bytes(RUNS / "examples") + kept_bytes(RUNS / "editing") + kept_bytes(RUNS / "models")
    assert re.findall(rb"/root/\S+|/home/(?!agent)\w+/\S{0,30}|/tmp/sp-\w+|\S{0,40}/site-packages/", kept) == []
