"""Estimates with 95% confidence intervals."""

import math
import statistics
from collections.abc import Sequence
from typing import NamedTuple

_Z = statistics.NormalDist().inv_cdf(0.975)


class Estimate(NamedTuple):
    value: float
    low: float | None
    high: float | None

    def show(self, spec: str = ".1f") -> str:
        """Such as "72.0 (65.1 to 78.9)"."""
        bounds = "" if self.low is None else f" ({self.low:{spec}} to {self.high:{spec}})"
        return f"{self.value:{spec}}{bounds}"


def rate(successes: int, trials: int) -> Estimate:
    """Wilson's interval, which stays honest at 0% and 100% and for few trials."""
    if not trials:
        return Estimate(0.0, 0.0, 1.0)
    share, weight = successes / trials, _Z**2 / trials
    centre = (share + weight / 2) / (1 + weight)
    reach = _Z * math.sqrt((share * (1 - share) + weight / 4) / trials) / (1 + weight)
    return Estimate(share, 0.0 if not successes else centre - reach, 1.0 if successes == trials else centre + reach)


def mean(values: Sequence[float]) -> Estimate:
    """Student's interval. One value has none. For a paired comparison, pass the differences."""
    centre = statistics.fmean(values)
    if len(values) < 2:
        return Estimate(centre, None, None)
    reach = _student(len(values) - 1) * statistics.stdev(values) / math.sqrt(len(values))
    return Estimate(centre, centre - reach, centre + reach)


def paired_lift(pairs: Sequence[tuple[bool, bool]]) -> Estimate:
    """How much more often the first of a pair succeeds than the second (Agresti and Min's interval)."""
    wins, losses = sum(a and not b for a, b in pairs), sum(b and not a for a, b in pairs)
    size = len(pairs) + 2
    centre = (wins - losses) / size
    reach = _Z * math.sqrt(wins + losses + 1 - (wins - losses) ** 2 / size) / size
    lift = (wins - losses) / len(pairs)
    return Estimate(lift, min(lift, max(-1.0, centre - reach)), max(lift, min(1.0, centre + reach)))


def pass_at_k(successes: int, trials: int, k: int) -> float:
    """The unbiased chance that at least one of `k` attempts passes, for `k` up to `trials`."""
    return 1 - math.comb(trials - successes, k) / math.comb(trials, k)


def _student(freedom: int) -> float:
    """The 97.5% point of Student's t: tabled for small samples, then Fisher's expansion."""
    if freedom <= 6:
        return (12.706, 4.303, 3.182, 2.776, 2.571, 2.447)[freedom - 1]
    return _Z + (_Z**3 + _Z) / (4 * freedom) + (5 * _Z**5 + 16 * _Z**3 + 3 * _Z) / (96 * freedom**2)
