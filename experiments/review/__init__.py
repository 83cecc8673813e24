"""Improve a deck from its renders with a proposer and a reviewer, and set them against one agent that does both."""

from typing import TYPE_CHECKING

from ...base.exports import lazy

if TYPE_CHECKING:
    from .audit import audit_review
    from .campaign import ReviewResult, run_review, smoke_test
    from .preflight import Rules
    from .settings import Models, ReviewSettings

__all__ = ["Models", "ReviewResult", "ReviewSettings", "Rules", "audit_review", "run_review", "smoke_test"]
__getattr__ = lazy(
    __name__,
    {
        ".audit": ["audit_review"],
        ".campaign": ["ReviewResult", "run_review", "smoke_test"],
        ".preflight": ["Rules"],
        ".settings": ["Models", "ReviewSettings"],
    },
)
