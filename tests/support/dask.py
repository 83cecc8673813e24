"""A real Dask scheduler and workers on loopback."""

import json
import os
import sys
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace

from distributed import Client
from slideproof.base.process import Child
from support.runs import eventually


@contextmanager
def dask_cluster(folder, workers=2, worker_env=None):
    """Yields its `address` and `workers`. The explicit host keeps Dask from probing a public address for its own."""
    quiet = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    file = folder / "scheduler.json"
    with ExitStack() as stack:

        def start(*words, **env):
            command = [sys.executable, "-m", "dask", *words, *quiet]
            return stack.enter_context(Child(command, env=os.environ | env, cwd=folder))

        start("scheduler", "--port", "0", "--scheduler-file", file)
        eventually(lambda: file.exists() and file.read_text().endswith("}"))
        address = json.loads(file.read_text())["address"]
        started = [
            start("worker", address, "--nthreads", "1", "--no-nanny", **worker_env or {}) for _ in range(workers)
        ]
        with Client(address, set_as_default=False) as client:
            client.wait_for_workers(workers, timeout=120)
        yield SimpleNamespace(address=address, workers=started)
