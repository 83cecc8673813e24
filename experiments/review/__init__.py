"""Improve a deck from its renders with a proposer and a reviewer, and set them against one agent that does both."""

from typing import TYPE_CHECKING

from ...base.exports import lazy

if TYPE_CHECKING:
    from .campaign import Campaign, run_review, smoke_test
    from .preflight import Rules
    from .settings import Models, ReviewSettings

__all__ = ["Campaign", "Models", "ReviewSettings", "Rules", "run_review", "smoke_test"]
__getattr__ = lazy(
    __name__,
    {
        ".campaign": ["Campaign", "run_review", "smoke_test"],
        ".preflight": ["Rules"],
        ".settings": ["Models", "ReviewSettings"],
    },
)
