"""One reader for each runtime, and one kind of trace for all of them."""

from .events import Call, End, Event, Malformed, Result, Retry, Said, SkillBody, Start, TaskEnd, Tokens
from .trace import Trace, stream_reader

__all__ = [
    "Call",
    "End",
    "Event",
    "Malformed",
    "Result",
    "Retry",
    "Said",
    "SkillBody",
    "Start",
    "TaskEnd",
    "Tokens",
    "Trace",
    "stream_reader",
]
