"""Tokens and money: prices, the running total and its limits."""

import threading
from contextlib import suppress
from dataclasses import dataclass, replace

from ...base.errors import InputError
from ...base.wire import Usage
from .failures import ModelError
from .providers import Endpoint

_prices_lock = threading.Lock()  # genai-prices loads its data on first use


@dataclass(frozen=True)
class Budget:
    max_cost: float | None = None  # US dollars
    max_tokens: int | None = None  # input and output together

    def __post_init__(self) -> None:
        for flag, limit in (("--max-cost", self.max_cost), ("--max-tokens", self.max_tokens)):
            if limit is not None and not limit >= 0:
                raise InputError(f"{flag} must be zero or more, not {limit}.")

    def less(self, spent: Usage) -> "Budget":
        """What is left."""
        cost, tokens = self.max_cost, self.max_tokens
        return Budget(cost and max(0, cost - (spent.cost or 0)), tokens and max(0, tokens - spent.tokens))


def cost_of(endpoint: Endpoint, usage: Usage, model: str = "") -> float | None:
    """US dollars, as the provider reported or by its list price. None if that is unknown."""
    if usage.cost is not None:
        return usage.cost
    if endpoint.price:
        return (usage.input_tokens * endpoint.price.input + usage.output_tokens * endpoint.price.output) / 1e6
    if endpoint.official:
        sellers = [{"provider_id": endpoint.spec.prices}] if endpoint.spec.prices else []
    else:  # a service that genai-prices knows by its address, or else a proxy for the model's maker
        sellers = [{"provider_api_url": endpoint.base_url}, {}]
    for seller in sellers:
        with _prices_lock, suppress(LookupError, ValueError):
            import genai_prices

            counts = genai_prices.Usage(
                input_tokens=usage.input_tokens,
                output_tokens=usage.output_tokens,
                cache_read_tokens=usage.cache_read_tokens,
                cache_write_tokens=usage.cache_write_tokens,
            )
            return float(genai_prices.calc_price(counts, model or endpoint.model, **seller).total_price)  # pyright: ignore
    return None


class Meter:
    """The total of many calls, which threads and clients may share."""

    def __init__(self, budget: Budget | None = None) -> None:
        self.budget = budget or Budget()
        self.usage = Usage()
        self._lock = threading.Lock()

    def add(self, endpoint: Endpoint, usage: Usage, model: str = "") -> Usage:
        """Count one call, and return its usage with its cost."""
        priced = replace(usage, cost=cost_of(endpoint, usage, model), requests=1)
        with self._lock:
            self.usage += priced
        return priced

    def spent(self) -> ModelError | None:
        """Why no more may be spent, if a limit is reached or can no longer be kept."""
        usage, max_cost, max_tokens = self.usage, self.budget.max_cost, self.budget.max_tokens
        if max_tokens is not None and usage.tokens >= max_tokens:
            used = f"{usage.tokens:,} tokens are used, and the limit is {max_tokens:,}"
            return ModelError("budget_spent", f"{used}. Raise --max-tokens to go further.")
        if max_cost is not None and usage.tokens and usage.cost is None:
            return _no_price("the model that answered")
        if max_cost is not None and usage.cost and usage.cost >= max_cost:
            used = f"${usage.cost:.4g} is spent, and the limit is ${max_cost:g}"
            return ModelError("budget_spent", f"{used}. Raise --max-cost to go further.")
        return None

    def refusal(self, endpoint: Endpoint, model: str = "") -> ModelError | None:
        """Why a call to `model` may not be made, if it may not."""
        if self.budget.max_cost is None:
            return self.spent()
        price = cost_of(endpoint, Usage(1000, 1000), model)
        if price is None and endpoint.provider != "openrouter":  # which reports the cost of each reply
            return _no_price(model or endpoint.model)
        if self.budget.max_cost == 0 and price != 0:
            return ModelError("budget_spent", "the limit is $0. Raise --max-cost to call a model that has a price.")
        return self.spent()


def _no_price(model: str) -> ModelError:
    return ModelError("price_unknown", f"--max-cost cannot be kept: the price of {model} is unknown. Use --max-tokens.")
