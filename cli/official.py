"""The arguments of `run_official_experiment.py`: `slideproof run` under the official protocol."""

from . import run
from .main import Parser, execute


def main(argv: list[str] | None = None) -> int:
    parser = Parser(description="Run Experiment 2-6: the pinned official skill on the pinned paper.")
    parser.add_argument("--runtime", choices=("claude", "kimi"), default="claude")
    parser.add_argument("--paper", metavar="FILE", help="a local copy of the pinned PDF")
    run.add_run_flags(parser)
    fixed = dict.fromkeys(("skill", "slides", "audience", "language", "theme", "template"))
    parser.set_defaults(execute=run.execute, protocol="2-6", **fixed)
    return execute(parser.parse_args(argv))
