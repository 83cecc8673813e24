"""`slideproof audit PATH...`."""

import argparse
from pathlib import Path

from .flags import add_scheduler_flag
from .output import plain, print_json, print_table
from .validate import add_rule_flags, chosen_protocol


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="runs, or folders with runs below them")
    add_rule_flags(parser)
    parser.add_argument(
        "--trust", action="append", default=[], type=Path, metavar="KEY", help="require a signature by this public key"
    )
    parser.add_argument("--junit", type=Path, metavar="FILE", help="also write JUnit XML")
    parser.add_argument("--sarif", type=Path, metavar="FILE", help="also write SARIF")
    parser.add_argument("--jobs", type=int, metavar="N", help="runs to judge at once (default: one for each core)")
    add_scheduler_flag(parser)


def execute(args: argparse.Namespace) -> int:
    from msgspec import to_builtins

    from ..base.errors import InputError
    from ..base.files import write_atomic, write_json
    from ..validators.audit import audit
    from ..validators.ci import to_junit, to_sarif

    if args.jobs is not None and args.jobs < 1:
        raise InputError("--jobs must be 1 or more")
    options = {"trust": args.trust, "require_official": bool(args.require), "jobs": args.jobs}
    if args.scheduler:
        from ..harness.trials import audit_on_cluster

        results = audit_on_cluster(args.scheduler, args.paths, chosen_protocol(args), **options)
    else:
        results = audit(args.paths, chosen_protocol(args), **options)
    for result in results:
        if result.kind == "review" and result.seal.state == "intact":
            from ..experiments.review import audit_review

            audit_review(result)
    if args.junit:
        write_atomic(args.junit, to_junit(results))
    if args.sarif:
        write_json(args.sarif, to_sarif(results))
    good = sum(result.ok for result in results)
    if args.json:
        print_json({"ok": good == len(results), "runs": to_builtins(results)})
    else:
        recorded = {True: "passed", False: "failed", None: "-"}
        rows = [
            (r.path, "pass" if r.ok else "fail", r.seal.state, recorded[r.recorded], outcome)
            for r in results
            for outcome in [r.kind if r.outcome == "none" else r.outcome]
        ]
        print_table(["run", "audit", "seal", "recorded", "verdict"], rows)
        problems = (plain(f"{r.path}: {problem.rule}: {problem.message}") for r in results for problem in r.problems)
        print("", *problems, f"{good} of {len(results)} passed the audit", sep="\n")
    return 0 if good == len(results) else 1
