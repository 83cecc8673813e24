"""`slideproof keygen`."""

import argparse
from pathlib import Path

from .output import add_json_flag, plain, print_json


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        default=Path("slideproof.key"),
        metavar="FILE",
        help="the private key; the public key goes to FILE.pub (default: %(default)s)",
    )
    add_json_flag(parser)


def execute(args: argparse.Namespace) -> int:
    from ..validators.signing import generate_keys

    public, key_id = generate_keys(args.output)
    if args.json:
        print_json({"private_key": args.output, "public_key": public, "key_id": key_id})
    else:
        print(plain(f"Key {key_id[:16]}"))
        print(plain(f"Keep {args.output} secret, and sign with: slideproof run --sign {args.output}"))
        print(plain(f"Publish {public}, and check with: slideproof audit --trust {public} RUNS"))
    return 0
