"""A bad day: rehearsed trials with provider faults and a killed worker, on a real Dask scheduler with two workers.

campaign.py [TRIALS]    200 take several minutes
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import psutil
from timing import SLIDEPROOF, print_table

sys.path.append(str(Path(__file__).resolve().parent.parent / "tests"))
from support.dask import dask_cluster
from support.runs import eventually

MATRIX = "repeats = {}\nfault_rate = 0.03\n[limits]\nidle = 12\n"


def faults(campaign: Path) -> Counter[str]:
    """What the gateways of the runs that came back recorded."""
    lines = [json.loads(line) for log in campaign.rglob("exchanges.jsonl") for line in log.read_text().splitlines()]
    failed = (line["status"] for line in lines if line["status"] != 200 or not line["complete"])
    return Counter({0: "hang", 200: "cut stream"}.get(status, str(status)) for status in failed)


def survivors(mark: str) -> int:
    """Processes that still work in the benchmark's folder."""
    return sum(mark in (process.info["cwd"] or "") for process in psutil.process_iter(["cwd"]))


def main(trials: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        home, journal = Path(scratch), Path(scratch, "out/journal.jsonl")
        (home / "m.toml").write_text(MATRIX.format(trials))
        os.environ["TMPDIR"] = scratch
        with dask_cluster(home) as cluster:
            started = time.monotonic()
            command = [*SLIDEPROOF, "trials", "m.toml", "-o", "out", "--scheduler", cluster.address, "--json"]
            with subprocess.Popen(command, cwd=home, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
                eventually(lambda: journal.exists() and journal.read_text().count('"passed"') > 0.9 * trials - 2, 3600)
                time.sleep(1)
                os.kill(cluster.workers[0].process.pid, 9)
                summary = json.loads(process.communicate()[0])
            seconds = time.monotonic() - started
        audit = subprocess.run([*SLIDEPROOF, "audit", "out", "--json"], cwd=home, capture_output=True)
        records = [(file.parts[-3], json.loads(file.read_text())) for file in home.glob("out/runs/*/*/run.json")]
        finished = Counter(job for job, record in records if record["stop"] == "completed")
        rows = [
            ("trials passed", f"{summary['passed']} of {trials}"),
            ("attempts, by how they ended", summary["stops"]),
            ("faults injected", dict(faults(home / "out"))),
            ("trials finished twice", sum(count > 1 for count in finished.values())),
            ("the campaign and its runs pass the audit", json.loads(audit.stdout)["ok"]),
            ("processes left behind", survivors(scratch)),
            (
                "MiB on disk for each run",
                f"{sum(f.stat().st_size for f in home.rglob('*')) / 2**20 / len(records):.2f}",
            ),
            ("seconds", f"{seconds:.0f}"),
        ]
    print_table("A campaign on a bad day", ["", "measured"], rows)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 200)
