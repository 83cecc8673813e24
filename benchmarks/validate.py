"""`slideproof validate` and `audit` beside the book's validator, as whole processes on the same runs.

The runs are the book's own passed deck, crops and grid, with a scripted Kimi stream that is padded with page images.
Needs SLIDEPROOF_CORPUS and SLIDEPROOF_OFFICIAL_REPO. SLIDEPROOF_PEER_BOOK names the book's validate_official_run.py.
"""

import contextlib
import os
import shutil
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path
from statistics import median
from typing import Any

import psutil
import pymupdf
from slideproof.validators.catalog import OFFICIAL, shipped_protocol
from slideproof.validators.judge import finish_run
from timing import SLIDEPROOF, Timing, corpus, print_table, time_command

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from support import book_runs

RUNS = int(os.environ.get("SLIDEPROOF_BENCH_RUNS", "100"))
CALLS = 114  # as in the book's run


def official_skill() -> dict[str, str]:
    if not (repository := os.environ.get("SLIDEPROOF_OFFICIAL_REPO")):
        print("Skipped: SLIDEPROOF_OFFICIAL_REPO is not set.")
        sys.exit(0)
    pin = shipped_protocol(OFFICIAL).skill
    assert pin is not None
    show = ["git", "-C", repository, "show"]
    return {name: subprocess.check_output([*show, f"{pin.revision}:{pin.path}/{name}"]).decode() for name in pin.files}


def make_run(folder: Path, source: Path, skill: dict[str, str], pages: list[bytes], size: float, seed: int) -> Path:
    """An honest run with about `size` bytes of stream. Its stream and its deck's bytes differ with `seed`."""
    shutil.copytree(source / "workspace", folder / "workspace", copy_function=shutil.copyfile)
    with zipfile.ZipFile(folder / "workspace" / book_runs.DECK, "a") as deck:
        deck.comment = str(seed).encode()
    grid = (source / "workspace" / book_runs.GRID).read_bytes()
    turns, padding, written = book_runs.honest_turns(skill, grid), [], len(grid) * 4 / 3
    while written < size - 150_000:
        padding.append(book_runs.look(f"page-{len(padding)}.png", pages[(seed + len(padding)) % len(pages)]))
        written += len(padding[-1].image) * 4 / 3
    slides = [book_runs.write(f"slides/{path.name}", path.read_text()) for path in source.glob("workspace/slides/*")]
    rest = range(CALLS - len(turns) - len(slides) - len(padding))
    commands = [book_runs.bash(f"pdftoppm -f {n} -l {n} -png a.pdf p{seed} && ls | head", "p.png") for n in rest]
    turns = book_runs.changed(turns, write=[*padding, *commands, *slides, turns["write"]])
    return book_runs.write_book_run(folder, "kimi-0.31", turns, skill, grid)


def peak_of_tree(command: list[Any]) -> float:
    """The most memory that a command and its children held together, in MiB, with shared pages counted once."""
    process, peak = psutil.Popen(command, stdout=subprocess.DEVNULL), 0
    while process.poll() is None:
        with contextlib.suppress(psutil.Error):
            peak = max(peak, sum(part.memory_full_info().pss for part in [process, *process.children(recursive=True)]))
        time.sleep(0.005)
    return peak / 2**20


def compared(commands: dict[str, list[Any]], rounds: int, *, whole_tree: bool) -> list[list[str]]:
    """A row for each, against the first. They take turns, so that a slow spell of the machine falls on all."""
    turns = [[time_command(command, 1) for command in commands.values()] for _ in range(rounds)]
    assert not any(timing.code for turn in turns for timing in turn), "a validator did not pass the runs"
    timings = [Timing(*map(median, zip(*own, strict=True))) for own in zip(*turns, strict=True)]
    rows = []
    for (name, command), timing in zip(commands.items(), timings, strict=True):
        memory = peak_of_tree(command) if whole_tree else timing.peak_mib
        speed = f"{timings[0].wall / timing.wall:.2f}x" if rows else ""
        rows.append([name, f"{timing.wall:.3f} s", f"{timing.cpu:.2f} s", f"{memory:.0f} MiB", speed])
    return rows


def set_pictures_apart(run: Path) -> None:
    """End each PNG with bytes of the run's own, so that no decoded picture serves another run."""
    tail, path = run.name.encode(), run / "workspace" / book_runs.DECK
    for crop in run.glob("workspace/source_visuals/*.png"):
        crop.write_bytes(crop.read_bytes() + tail)
    with zipfile.ZipFile(path) as deck:
        parts = {name: deck.read(name) + tail * name.endswith(".png") for name in deck.namelist()}
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as deck:
        for name, data in parts.items():
            deck.writestr(name, data)


def audits(runs: list[Path], peer: str | None) -> list[list[str]]:
    """The book's validator takes one run, so xargs gives it the rest: in turn, and on every core."""
    (listing := runs[0].parent / "runs.txt").write_text("\0".join(map(str, runs)))
    commands: dict[str, list[Any]] = {
        f"the book's, {jobs} at a time": ["xargs", "-0", "-a", listing, "-n1", f"-P{jobs}", sys.executable, peer]
        for jobs in (1, len(os.sched_getaffinity(0)))
        if peer
    }
    for run in () if peer else runs:
        finish_run(run, isolate=False)
    commands["slideproof audit"] = [*SLIDEPROOF, "audit", runs[0].parent, "--json"]
    return compared(commands, 3, whole_tree=False)


def main() -> None:
    (source,) = (corpus() / "book-runs").glob("*kimi*")
    skill, peer = official_skill(), os.environ.get("SLIDEPROOF_PEER_BOOK")
    with pymupdf.open(next(source.glob("workspace/*.pdf"))) as paper:
        pages = [page.get_pixmap(dpi=110).tobytes() for page in paper]
    columns = ["validator", "wall", "CPU", "peak memory, all processes", "faster by"]
    with tempfile.TemporaryDirectory() as scratch:
        for size, rounds in ((5.6e6, 41), (56e6, 5)):
            run = make_run(Path(scratch, str(size)), source, skill, pages, size, 0)
            commands = {"the book's": [sys.executable, peer, run]} if peer else {}  # it seals the run for ours to check
            commands["slideproof validate"] = [*SLIDEPROOF, "validate", run, "--json"]
            rows = compared(commands, rounds, whole_tree=True)
            print_table(f"One run, {(run / 'kimi_stream.jsonl').stat().st_size / 1e6:.1f} MB of stream", columns, rows)
        if runs := [make_run(Path(scratch, "many", str(n)), source, skill, pages, 5.6e6, n) for n in range(RUNS)]:
            for run in runs:
                set_pictures_apart(run)
            title = f"{RUNS} different runs of 5.6 MB, each with its own pictures"
            print_table(title, [*columns[:3], "peak memory, one process", columns[4]], audits(runs, peer))


if __name__ == "__main__":
    main()
