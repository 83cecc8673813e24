"""A protocol is data: pins, a prompt, limits, the steps that the agent must be seen to take, and the gates."""

from pathlib import PurePosixPath
from string import Template
from typing import Annotated, Literal

from msgspec import Meta, Struct, to_builtins
from msgspec.structs import replace

Sha256 = Annotated[str, Meta(pattern="^[0-9a-f]{64}$")]
Name = Annotated[str, Meta(pattern="^[A-Za-z0-9][A-Za-z0-9_.-]*$")]
RelativePath = Annotated[str, Meta(pattern=r"^(?!/)(?!(.*/)?\.\.(/|$)).+$", description="A path with no `..`")]
Count = Annotated[int, Meta(ge=0)]
Positive = Annotated[float, Meta(gt=0, le=1e9)]
Section = Literal["title", "background", "method", "results", "conclusion"]


class _Part(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    pass


class SkillPin(_Part, frozen=True, kw_only=True):
    """The skill. With no `files`, a run is held to the hashes that it recorded before the agent started."""

    name: Name | None = None
    repository: str | None = None
    revision: str | None = None
    path: str | None = None
    tree: str | None = None
    files: dict[RelativePath, Sha256] = {}
    body_sha256: Sha256 | None = None  # SKILL.md without front matter and outer white space


class PaperPin(_Part, frozen=True, kw_only=True):
    """The paper. With no hash, any paper will do, and a run is held to the one that it recorded."""

    format: Literal["pdf", "markdown"] = "pdf"
    title: str | None = None
    file: RelativePath | None = None
    pdf_url: str | None = None
    pdf_sha256: Sha256 | None = None
    markdown_sha256: Sha256 | None = None
    linked: dict[RelativePath, Sha256] = {}  # the images that a Markdown paper links, from the workspace

    @property
    def sha256(self) -> str | None:
        return self.pdf_sha256 if self.format == "pdf" else self.markdown_sha256


class Limits(_Part, frozen=True, kw_only=True):
    """What the harness enforces while the agent runs."""

    deadline_seconds: Positive = 3600
    idle_seconds: Positive = 600
    max_cost_usd: Positive | None = None
    max_turns: Annotated[int, Meta(gt=0)] | None = None


class Output(_Part, frozen=True, kw_only=True):
    """Where the results go, from the workspace, and what they must hold. `$stem` is the paper's name."""

    deck: RelativePath = "output/$stem.pptx"
    grid: RelativePath = "output/full-deck-thumbnail.jpg"
    visuals: RelativePath = "source_visuals/manifest.json"
    minimum_slides: Count = 1
    maximum_slides: Count = 200
    minimum_paper_visuals: Count = 3
    required_sections: tuple[Section, ...] = ("title", "background", "method", "results", "conclusion")


class Step(_Part, frozen=True, kw_only=True):
    """One thing that the agent must be seen to do, after the step before it. Each step is a gate."""

    gate: Name
    do: Literal["invoke", "load", "read", "run", "look"]
    file: RelativePath | None = None  # read, run: in the skill. look: in the workspace
    prints: str | None = None  # run: words that the script prints only when it has worked
    library: bool = False  # run: the file does nothing unless a program imports and calls it
    takes: RelativePath | None = None  # run: a workspace file that it must be given
    makes: tuple[RelativePath, ...] = ()  # run: the workspace files that come of it


class Protocol(_Part, frozen=True, kw_only=True):
    """The rules of one experiment."""

    experiment_id: Name
    protocol_version: Name
    description: str = ""
    skill: SkillPin | None = None
    paper: PaperPin | None = None
    prompt: tuple[str, ...] = ()
    models: dict[str, str] = {}
    limits: Limits = Limits()
    output: Output = Output()
    steps: tuple[Step, ...] = ()
    gates: tuple[Name, ...] = ()

    def with_paper(self, file: str, sha256: str, linked: dict[str, str] | None = None) -> "Protocol":
        """This protocol as run on one paper. A pin that the protocol sets itself is kept."""
        paper = self.paper or PaperPin()
        if paper.sha256:
            return replace(self, paper=replace(paper, file=paper.file or file))
        key = f"{paper.format}_sha256"
        return replace(self, paper=replace(paper, file=file, linked=linked or {}, **{key: sha256}))

    def placeholders(self) -> dict[str, str]:
        """What `$paper`, `$stem`, `$deck`, `$grid`, `$visuals`, `$skill` and the limits stand for."""
        paper = (self.paper.file if self.paper else None) or ""
        stem, output = PurePosixPath(paper).stem or "deck", self.output
        paths = {"deck": output.deck, "grid": output.grid, "visuals": output.visuals}
        return {
            "paper": paper,
            "stem": stem,
            "skill": (self.skill.name if self.skill else None) or "",
            "minimum_slides": str(output.minimum_slides),
            "maximum_slides": str(output.maximum_slides),
            "minimum_visuals": str(output.minimum_paper_visuals),
            **{name: Template(path).safe_substitute(stem=stem) for name, path in paths.items()},
        }

    def fill(self, text: str, **overrides: str) -> str:
        """`text` with its placeholders filled in: `fill("$deck")` is the deck's path in the workspace."""
        return Template(text).safe_substitute(self.placeholders(), **overrides)

    def render_prompt(self, **overrides: str) -> str:
        return self.fill("\n".join(self.prompt), **overrides) + "\n"

    def as_json(self) -> dict[str, object]:
        """What a run keeps as its experiment_protocol.json."""
        return to_builtins(self)
