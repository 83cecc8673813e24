"""Pairs each call with the result that it had in the end, in the order of the calls."""

from collections import deque
from collections.abc import Iterable, Iterator

from msgspec import Struct
from msgspec.structs import replace

from ..streams import Call, End, Event, Malformed, Result, Said, SkillBody, Start, TaskEnd
from .deeds import History


class Turn(Struct):
    call: Call
    result: Result | None = None
    end: TaskEnd | None = None
    on_disk: bool = False  # an earlier call holds it up, so its text and image were dropped until its turn

    @property
    def settled(self) -> bool:
        return self.result is not None and (self.result.task is None or self.end is not None)


def in_call_order(trace: Iterable[Event], history: History) -> Iterator[Turn | SkillBody]:
    """Also notes in `history` how the stream starts and ends."""
    queue: deque[Turn | SkillBody] = deque()
    turns: dict[str, Turn] = {}  # open ones, by the id of the call or of its background task
    for event in trace:
        history.lines = event.line
        match event:
            case Call():
                history.calls, history.end, history.answer = history.calls + 1, None, 0
                turns[event.id] = Turn(event)
                queue.append(turns[event.id])
            case Result() if turn := turns.get(event.call.id):
                turn.on_disk = bool(queue) and queue[0] is not turn
                turn.result = replace(event, text="", image=None) if turn.on_disk else event
                if event.task:
                    turns[event.task] = turn
                else:
                    turn.end = None
                    del turns[event.call.id]
            case TaskEnd() if turn := turns.pop(event.task, None):
                turn.end = event
            case SkillBody():
                queue.append(event)
            case Said():
                history.end, history.answer = None, event.line
            case Start():
                history.start = event
            case End():
                history.end = event
            case Malformed():
                history.malformed = history.malformed or event
        while queue and (isinstance(queue[0], SkillBody) or queue[0].settled):
            yield queue.popleft()
    yield from queue
