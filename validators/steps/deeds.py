"""What following a trace yields."""

from msgspec import Struct

from ..streams import Call, End, Malformed, Result, Start
from .effects import Launch
from .world import World


class Deed(Struct, eq=False):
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
    copy_of: int | None = None  # the id of the image of which that file is a whole copy at another size
    raced: bool = False  # a look that was answered while an earlier call was still replacing the image


class History(Struct):
    world: World
    workspace: str
    deeds: list[Deed] = []
    malformed: Malformed | None = None
    unanswered: Call | None = None
    start: Start | None = None
    end: End | None = None  # the last one, unless the agent went on after it
    calls: int = 0
    answer: int = 0  # the line of its last words, if no call came after them
    lines: int = 0

    def path(self, name: str) -> str:
        return self.world.resolve(name, self.workspace)
