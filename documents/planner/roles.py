"""Which part of a talk each of a paper's sections feeds."""

import re
from collections.abc import Sequence

from ..outline import Section as Role
from ..paper.model import Section
from .clauses import is_fit_title

_CUES: dict[Role, str] = {  # the first that matches wins
    "overview": r"^abstract|^摘\s*要|zusammenfassung|résumé|resumen",
    "conclusion": r"conclu(?!.*proof)|^summary(?! of)|closing|final remarks|takeaway|结论|结束语|结语|总结|fazit",
    "results": r"r[eé]sult|experiment(?!al (?:set|design|proc|meth))|evaluat|finding|performance|case stud|benchmark"
    r"|ablat|实验|结果|评[测估]|ergebnis",
    "discussion": r"dis[ck]us+i[oó]n|limitation|future|outlook|threats|讨论|展望",
    "background": r"introdu|background|motivation|related|prior |previous |literature|preliminar|^(?:the )?problem$"
    r"|引言|绪论|背景|简介|相关|einleitung",
    "method": r"m[eé]th?od|approach|model|architecture|algorithm|design|framework|implementation|material|set-?up"
    r"|方法|模型|算法",
}


_FRONT_MATTER = 6
"""Sentences that may come before the abstract."""


def section_roles(sections: Sequence[Section]) -> list[Role]:
    """A subsection follows its parent. A heading with no cue is placed by its neighbours."""
    body = [section for section in sections if _cue(section.title) != "overview"]
    top = min((section.level for section in body), default=1)
    if sum(section.level == top for section in body) == 1:
        top += 1
    roles: list[Role] = []
    parent: Role = "overview"
    total, seen = sum(len(section.sentences) for section in sections if not section.appendix), 0
    for section in sections:
        cue = _cue(section.title)
        if section.level > top and parent != "overview":
            roles.append(cue if cue and (cue, parent) in _REFINES else parent)
        else:
            guess = _NEXT[parent] if seen > total / 2 or parent == "overview" else "method"
            parent = guess if not cue or (cue == "overview" and seen > _FRONT_MATTER) else cue
            roles.append(parent)
        seen += len(section.sentences)
    if "results" not in roles:
        _split_results(sections, roles)
    return roles


_NEXT: dict[Role, Role] = {
    "overview": "background",
    "background": "method",
    "method": "method",
    "results": "results",
    "discussion": "discussion",
    "conclusion": "discussion",
}
_REFINES = {("results", "method"), ("method", "background"), ("conclusion", "discussion"), ("conclusion", "results")}


def role_by_place(share: float) -> Role:
    """In a paper with no headings to go by, for a paragraph that starts this far through it."""
    return "background" if share < 0.2 else "method" if share < 0.5 else "results" if share < 0.8 else "conclusion"


def telling_heading(section: Section) -> str:
    """Empty for a heading such as "Related Work", which says nothing of this paper, and for one with maths."""
    title = section.title
    generic = (title.isascii() and title.isalpha()) or (len(title.split()) <= 2 and len(title) < 22 and _cue(title))
    return title if is_fit_title(title) and not generic else ""


def _cue(title: str) -> Role | None:
    return next((role for role, cue in _CUES.items() if re.search(cue, title.lower())), None)


def _split_results(sections: Sequence[Section], roles: list[Role]) -> None:
    """With no heading that says so, the results are taken to be the last two fifths of the paper's middle."""
    middle = [i for i, role in enumerate(roles) if role == "method" and not sections[i].appendix]
    sizes = [len(sections[i].sentences) for i in middle]
    for place, index in enumerate(middle):
        if place and (sum(sizes[:place]) >= 0.6 * sum(sizes) or index == middle[-1]):
            roles[index] = "results"
