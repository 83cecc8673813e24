"""Flags that several commands share, so that each has one name and one meaning."""

import argparse
import math
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

Number = TypeVar("Number", int, float)


def positive(kind: Callable[[str], Number]) -> Callable[[str], Number]:
    """An argument type for a finite number above zero."""

    def number(text: str) -> Number:
        if not 0 < (value := kind(text)) < math.inf:
            raise argparse.ArgumentTypeError(f"must be above zero, not {text}")
        return value

    return number


def add_model_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("model")
    group.add_argument("--model", metavar="NAME", help="the model to pay for")
    group.add_argument("--provider", metavar="NAME", help="openai, openrouter, anthropic, moonshot, gemini, ark, ...")
    group.add_argument("--base-url", metavar="URL", help="a compatible endpoint, in place of the provider's own")


def add_budget_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("budget")
    group.add_argument("--max-cost", type=positive(float), metavar="USD", help="stop once this much is spent")
    group.add_argument("--max-tokens", type=positive(int), metavar="N", help="stop once this many tokens are used")


def add_sandbox_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--no-sandbox", action="store_true", help="run the agent unconfined; the run records that")


def add_sign_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--sign", type=Path, metavar="KEY", help="sign the seal with this key, from `slideproof keygen`"
    )


def add_scheduler_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--scheduler", metavar="ADDRESS", help="work on this Dask cluster (needs the cluster extra)")
