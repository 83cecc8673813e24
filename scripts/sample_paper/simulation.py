"""The experiment that the sample paper reports: a crowd of clients retries against a server of fixed capacity."""

import math
import random
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from statistics import mean

CLIENTS, CAPACITY, RUNS = 1000, 40, 100
TICK, BASE, CAP = 0.05, 0.2, 3.2  # seconds
CROWDS = (100, 250, 500, 1000, 1500, 2000)


def ceiling(retry: int) -> float:
    return min(CAP, BASE * 2**retry)


POLICIES: dict[str, Callable[[int, float], float]] = {
    "Fixed delay": lambda retry, draw: BASE,
    "Exponential": lambda retry, draw: ceiling(retry),
    "Half jitter": lambda retry, draw: ceiling(retry) * (1 + draw) / 2,
    "Full jitter": lambda retry, draw: ceiling(retry) * draw,
}


@dataclass(frozen=True)
class Run:
    load: Counter[int]
    """Requests that arrive in each tick."""
    served: list[float]
    """When each client was served, in order."""


@dataclass(frozen=True)
class Result:
    """Means over the runs."""

    requests: float
    peak: float
    median_wait: float
    recovery: float


def simulate(policy: str, clients: int, seed: int) -> Run:
    draws, run = random.Random(seed), Run(Counter(), [])
    due = {0: [0] * clients}  # tick -> how often each client that is due has been refused
    while due:
        tick = min(due)
        arrivals = sorted(due.pop(tick), key=lambda _: draws.random())
        run.load[tick] = len(arrivals)
        run.served.extend((tick + 1) * TICK for _ in arrivals[:CAPACITY])
        for retry in arrivals[CAPACITY:]:
            wait = max(1, math.ceil(round(POLICIES[policy](retry, draws.random()) / TICK, 9)))
            due.setdefault(tick + wait, []).append(retry + 1)
    return run


def measure(policy: str, clients: int = CLIENTS, runs: int = RUNS) -> Result:
    done = [simulate(policy, clients, seed) for seed in range(runs if "jitter" in policy else 1)]
    return Result(
        requests=mean(run.load.total() / clients for run in done),
        peak=mean(max(count for tick, count in run.load.items() if tick) for run in done),
        median_wait=mean(run.served[clients // 2 - 1] for run in done),
        recovery=mean(run.served[-1] for run in done),
    )
