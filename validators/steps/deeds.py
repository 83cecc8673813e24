"""What following a trace yields."""

from dataclasses import dataclass, field

from ..streams import Call, End, Malformed, Result
from .world import Launch, World


@dataclass(eq=False)
class Deed:
    """An attempt at a step. It is proof unless it has a `flaw`."""

    kind: str  # a step's `do`
    subject: str  # the skill's name, a file of the skill, or the path of an image
    order: int
    line: int
    tool: str  # the call behind it
    target: str
    flaw: str = ""
    proof: str = ""
    began: int = 0  # a read over several pages: the order of the earliest
    launch: Launch | None = None
    result: Result | None = None  # a look, without its image
    file_id: int = -1


@dataclass
class History:
    world: World
    workspace: str
    deeds: list[Deed] = field(default_factory=list)
    malformed: Malformed | None = None
    unanswered: Call | None = None
    end: End | None = None  # the last one, unless the agent went on after it
    calls: int = 0
    answered: bool = False  # the agent spoke after its last call
    lines: int = 0

    def path(self, name: str) -> str:
        return self.world.resolve(name, self.workspace)
