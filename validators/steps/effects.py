"""What following one call finds: the scripts that it started, and how much its outcome says of each."""

from msgspec import Struct
from msgspec.structs import replace


class Place(Struct, frozen=True):
    """What the outcome of a call says about one command in it."""

    sure: bool = True  # it runs, unless something fails aloud first
    decisive: bool = True  # the call succeeds only if it does
    heard: bool = True  # its errors reach the result
    shown: bool = True  # its output reaches the result
    hurried: bool = False  # a short time limit may kill it without a word
    told: bool = False  # the next command prints its exit status
    log: str = ""  # the file that takes its errors instead
    then: str = ""  # the command that runs only if it succeeds
    otherwise: str = ""  # the one that runs only if it fails, and hides that

    @property
    def masked(self) -> "Place":
        return replace(self, decisive=False, told=False, then="", otherwise="")

    @property
    def maybe(self) -> "Place":
        return replace(self, sure=False, decisive=False, told=False, then="")


class Launch(Struct):
    """A script was started, or a library loaded or called."""

    path: str
    origin: str | None
    place: Place
    args: list[str] = []
    inputs: dict[str, int] = {}  # the files that the arguments name, with their ids
    imported: bool = False
    called: bool = False
    caught: bool = False  # a handler takes its errors, and the program can still exit with 0
    program: str = ""  # the agent's script, if it went through one
    prints: list[str] = []  # what that script says once it is past the call
    alarms: list[str] = []  # what it says only if the call fails
    writes: list[str] = []
    edits: list[str] = []  # the skill's files that had been changed by then
    as_kept: dict[str, int] = {}  # scripts whose text was taken from the run folder
    moment: int = 0  # files with a higher id were made after it started
    announced: bool = False  # the output says that it made some other image than the one asked for
    last: bool = True  # no other program follows it in the call


class Effects(Struct):
    """What one call did besides changing files."""

    output: str = ""
    launches: list[Launch] = []
    pages: list[tuple[str, int, int | None]] = []  # a skill's file was printed, from, to
    shown: set[str] = set()  # other files that were printed
    echoed: list[str] = []
    operands: list[str] = []  # of the last utility, whose output xargs may get
    programs: int = 0
    as_kept: dict[str, int] = {}
    mocks: str = ""  # code that puts something else in the place of a module
    fuel: int = 300_000
    failed: bool = False
    refused: bool = False  # the call's writes to the skill did not take effect
