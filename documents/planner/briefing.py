"""A paper in a couple of thousand tokens, for a model that is about to outline it."""

from ...base.errors import InputError
from ..paper.model import Paper, Section
from .claims import Claims

_SENTENCES, _LISTED, _CAPTION = 36, 40, 220


def digest(paper: Paper) -> str:
    """The abstract, the labels of all that can be shown, and each section's most telling sentences."""
    claims = Claims(paper)
    body = sorted(
        (claim for claim in claims.body if claim.role != "overview" and not claim.needs),
        key=lambda claim: -claim.score,
    )
    leads = list({claim.section: claim for claim in reversed(body)}.values())
    leads.sort(key=lambda claim: -claim.score)
    best = list(dict.fromkeys([*leads[: _SENTENCES * 2 // 3], *body]))[:_SENTENCES]
    lines = [f"# {paper.title}", f"{', '.join(paper.authors[:12])} ({paper.pages} pages)", "", paper.abstract]
    lines += ["", '## Figures and tables, for "figure"']
    lines += [f"{v.label} (p. {v.page}): {_clip(v.caption, _CAPTION)}" for v in paper.visuals[: 2 * _LISTED]] or [
        "None."
    ]
    if paper.equations:
        lines += ["", '## Equations, for "equation"']
        lines += [f"{e.label} (p. {e.page}): {_clip(e.text, 80)}" for e in paper.equations[: _LISTED // 2]]
    lines += ["", "## Sections"]
    for index, section in enumerate(paper.sections):
        quoted = sorted((claim for claim in best if claim.section == index), key=lambda claim: claim.order)
        if claims.roles[index] != "overview" and (quoted or section.level == 1 or len(paper.sections) <= _LISTED):
            lines += [_heading(section), *(f"- {claim.text} (p. {claim.page})" for claim in quoted)]
    return "\n".join(lines)


def page_text(paper: Paper, pages: list[int]) -> str:
    """Whole pages, tables included."""
    texts = paper.text.split("\f")
    if beyond := [page for page in pages if not 1 <= page <= paper.pages]:
        raise InputError(f"the paper has no page {beyond[0]}; allowed: 1 to {paper.pages}")
    return "\n\n".join(f"## p. {page}\n{texts[page - 1].strip()}" for page in pages)


def _heading(section: Section) -> str:
    return f"{section.number} {section.title} (p. {section.page})".strip()


def _clip(text: str, most: int) -> str:
    return text if len(text) <= most else text[:most].rsplit(" ", 1)[0] + "…"
