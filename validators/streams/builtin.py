"""The stream of our own runtime, which writes these structs with `msgspec.json.encode`."""

from collections.abc import Iterator

from msgspec import Struct

from .events import End, Event, Result, Said, Start, Tokens
from .reader import Reader, decode, parse_arguments


class SkillListing(Struct):
    name: str
    description: str


class ToolCall(Struct):
    id: str
    name: str
    arguments: str


class StartLine(Struct, tag="start"):
    version: str
    model: str
    skills: list[SkillListing] = []
    tools: list[str] = []
    tokens: int = 0


class AssistantLine(Struct, tag="assistant"):
    text: str = ""
    calls: list[ToolCall] = []
    input_tokens: int = 0
    output_tokens: int = 0


class ResultLine(Struct, tag="result"):
    id: str
    ok: bool
    text: str = ""
    image: str | None = None
    layer: int | None = None
    tokens: int = 0


class EndLine(Struct, tag="end"):
    ok: bool
    reason: str
    text: str = ""


Line = StartLine | AssistantLine | ResultLine | EndLine


class BuiltinReader(Reader):
    TOOLS = {
        "read_skill": ("skill", "name"),
        "read_skill_file": ("read", "path"),
        "run_skill_script": ("script", "script"),
        "read_file": ("read", "path"),
        "write_file": ("write", "path"),
        "edit_file": ("edit", "path"),
        "view_image": ("look", "path"),
        "run_python": ("python", "code"),
    }

    def interpret(self, line: bytes) -> Iterator[Event]:
        match event := decode(line, Line):  # pyright: ignore[reportArgumentType]
            case StartLine():
                yield Start(self.line, event.version, event.model, skills=[skill.name for skill in event.skills])
            case AssistantLine():
                yield Tokens(self.line, event.input_tokens, event.output_tokens)
                if event.text:
                    yield Said(self.line, event.text)
                for made in event.calls:
                    for call in self.call(made.id, made.name, parse_arguments(made.arguments)):
                        if made.name in ("read_skill_file", "run_skill_script"):
                            call.skill = str(call.arguments.get("name") or "?")
                        yield call
            case ResultLine():
                yield Result(self.line, self.answered(event.id), event.ok, event.text, event.image)
            case EndLine():
                yield End(self.line, event.ok, event.text if event.ok else f"{event.reason}: {event.text}")
