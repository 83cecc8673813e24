#!/usr/bin/env python3
"""Run Experiment 2-6: the pinned official skill on the pinned paper. Under a bare Python, set up `.venv` first."""

import os
import sys
from importlib.util import find_spec

if __name__ == "__main__":
    if not (find_spec("slideproof") and find_spec("slideproof.cli")):
        bootstrap = f"{sys.path[0]}/scripts/bootstrap.py"
        os.execv(sys.executable, [sys.executable, bootstrap, "base", __file__, *sys.argv[1:]])
    del sys.path[0]  # the checkout's folders are not top-level packages
    from slideproof.cli.official import main  # pyright: ignore[reportMissingImports]

    sys.exit(main())
