"""A provider's bad day, for rehearsing a campaign."""

import random

from ..models.scripted import Cut, Hang, Script, Status

_FAULTS = (Status(429, "slow down", "rate_limit_error", retry_after=0.1), Status(500), Hang(), Cut())


def with_faults(script: Script, rate: float, seed: str) -> Script:
    """`script`, but for a share `rate` of the requests, which get a 429, a 500, silence or half a reply."""
    dice = random.Random(seed)
    return lambda request: dice.choice(_FAULTS) if dice.random() < rate else script(request)
