"""A campaign's budget, shared out so that the runs in flight cannot together pass it."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from ...validators.protocol import Protocol
from ..models import Budget
from .journal import Attempt

if TYPE_CHECKING:
    from .campaign import Job


class Purse:
    empty = "the campaign's budget is spent. Raise --max-cost or --max-tokens, and run the same command again."

    def __init__(self, budget: Budget, earlier: Iterable[Attempt]) -> None:
        self._budget = budget
        self._cost, self._tokens = _Account(), _Account()
        for attempt in earlier:
            if attempt.stop != "running":
                self.charge(attempt)

    def charge(self, attempt: Attempt) -> None:
        unmetered = attempt.stop in ("killed", "lost")
        self._cost.add(attempt.cost or 0, unmetered)
        self._tokens.add(attempt.tokens, unmetered)

    def share(self, job: "Job", slots: int, running: Sequence[Attempt]) -> Budget | None:
        """The limits for one more run, when `slots` more could start. None if it must wait or cannot be afforded."""
        own, total = _own_limits(job), self._budget
        cost = self._cost.share(total.max_cost, own.max_cost, slots, [other.max_cost for other in running])
        tokens = self._tokens.share(total.max_tokens, own.max_tokens, slots, [other.max_tokens for other in running])
        if (cost is not None and cost <= 0) or (tokens is not None and tokens < 1):
            return None
        return Budget(cost, None if tokens is None else int(tokens))

    @staticmethod
    def cut_short(attempt: Attempt, job: "Job") -> bool:
        """Whether a run that spent its budget was stopped by its share, and not by its own limit."""
        own = _own_limits(job)
        pairs = ((attempt.cost or 0, own.max_cost), (attempt.tokens, own.max_tokens))
        return not any(limit is not None and used >= limit for used, limit in pairs)


class _Account:
    def __init__(self) -> None:
        self.spent, self.dearest, self.unmetered = 0.0, 0.0, 0

    def add(self, amount: float, unmetered: bool) -> None:
        self.spent, self.dearest = self.spent + amount, max(self.dearest, amount)
        self.unmetered += unmetered

    def share(self, total: float | None, own: float | None, slots: int, reserved: list[float | None]) -> float | None:
        """A run whose usage was lost counts as the dearest so far. None starts beside another with less than that."""
        if total is None:
            return None
        free = total - self.spent - self.unmetered * self.dearest - sum(filter(None, reserved))
        needed = min(self.dearest, own or self.dearest)
        if reserved and free < needed:
            return 0
        return min(own or free, free, max(free / slots, needed * 1.25))


def _own_limits(job: "Job") -> Budget:
    limits, protocol = job.options.limits, job.options.protocol
    usual = protocol.limits.max_cost_usd if isinstance(protocol, Protocol) else None
    return Budget(limits.max_cost or usual, limits.max_tokens)
