"""`slideproof validate RUN`."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from .output import add_json_flag, plain, print_json, print_table

if TYPE_CHECKING:
    from ..validators.protocol import Protocol
    from ..validators.verdict import Verdict

_MOST_FINDINGS = 10


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", type=Path, metavar="RUN", help="a run folder, ours or the book's")
    add_rule_flags(parser)


def add_rule_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--protocol", metavar="FILE", help="judge by this protocol, not the shipped one that a run names"
    )
    parser.add_argument("--require", choices=["official"], help="accept only a sealed, passed, official run")
    add_json_flag(parser)


def chosen_protocol(args: argparse.Namespace) -> "Protocol | None":
    from ..validators.catalog import load_protocol

    return load_protocol(args.protocol) if args.protocol else None


def execute(args: argparse.Namespace) -> int:
    from ..validators.judge import validate

    verdict = validate(args.run, chosen_protocol(args))
    if args.json:
        print_json(verdict.as_json())
    else:
        print_verdict(verdict)
    return 0 if (verdict.official_complete if args.require else verdict.passed) else 1


def print_verdict(verdict: "Verdict") -> None:
    print_table(
        ["gate", "status", "reason"], [(name, gate.status, gate.reason) for name, gate in verdict.gates.items()]
    )
    lines = [f"finding: {finding.message}" for finding in verdict.findings[:_MOST_FINDINGS]]
    if len(verdict.findings) > _MOST_FINDINGS:
        lines.append(f"and {len(verdict.findings) - _MOST_FINDINGS} more findings, which --json lists")
    seal, count = verdict.seal, len(verdict.gates)
    lines += [f"seal: {found.file} is {found.problem}" for found in seal.problems]
    if seal.state == "unsealed" and verdict.run_format != "book":
        lines.append(
            "seal: there is none yet. `slideproof run --resume-validation --output RUN` seals it, marked as late"
        )
    notes = [f"{count - len(verdict.failures)} of {count} gates", f"standing {verdict.standing}", seal.state]
    notes += ["sealed late"] * seal.late + ([f"signed by {seal.signer[:16]}"] if seal.signer else [])
    headline = "OFFICIAL COMPLETE" if verdict.official_complete else "PASSED" if verdict.passed else "NOT PASSED"
    print("", *map(plain, lines), f"{headline}: {', '.join(notes)}", sep="\n")
