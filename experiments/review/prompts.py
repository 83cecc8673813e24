"""Everything that the models are told."""

from collections.abc import Mapping, Sequence

from ...documents.outline import SECTIONS
from ...documents.slidev.source import Page
from .brief import clip
from .content import read_content
from .preflight import Problem, Rules

_NOTES_A_PAGE = 4

# The form is not valid JSON, so a model that only repeats it has given no review.
_REVIEW_FORM = """Reply with one JSON object and nothing else:
{"overall_score": <0 to 100, for the pages shown>, "pass": <true if no issue is high or medium, else false>, \
"issues": [{"page": <its number>, "issue_type": <"text_overflow", "overcrowded", "image_size", "readability" or \
"layout">, "severity": <"high", "medium" or "low">, "suggestion": <one concrete change>}]}"""

REVIEWER = f"""You review rendered slides of a research talk for an author who cannot see them. Overflow, clipping \
and font sizes have been measured already. Use your eyes for the rest: a page too dense to take in, a figure whose \
labels cannot be read, raw markup, weak contrast, a lopsided layout. High: the page fails its purpose. Medium: an \
audience would struggle. Low: polish. White space is not a fault, and a sound page needs no issue.
{_REVIEW_FORM}"""

JUDGE = f"""You grade finished conference slides, as a listener in the back row would meet them. They come in no \
order, from one or more talks, so grade each on its own. Can its point be grasped in ten seconds? Can every word and \
every figure be read? Is anything cut off, or does it look unfinished? 90 and above is ready to present, 70 needs \
touching up, below 50 cannot be shown. List what cost marks: high if the slide cannot be shown, medium if it would \
distract, low otherwise.
{_REVIEW_FORM}"""


def proposer(rules: Rules, markup: str, figures: Mapping[str, str]) -> str:
    """`markup` says what the format can show. `figures` describes each crop by its address."""
    listing = "\n".join(f"{address} {description}" for address, description in figures.items()) or "There are none."
    return f"""You write the slides of a talk about a research paper, in the paper's language, and revise them when \
asked. State only what the paper states.

- {rules.min_pages} to {rules.max_pages} pages of Markdown, separated by a line of --- between blank lines.
- Page 1 is "# title" and a line of authors.
- Each other page starts with "###### part" (one of {", ".join(SECTIONS)}), then "# a title that makes its point".
- At most {rules.max_bullets} bullets a page, of one or two lines each.
- Show the most telling figures, each on a page of its own: the title, ![](address) and a one-line caption. A figure \
fills the room that the text leaves. Use no other picture.
- {markup}

Figures:
{listing}"""


def self_reviewer(proposer_prompt: str) -> str:
    return f"{proposer_prompt}\n\nWhen you are shown your own pages, act as follows.\n{REVIEWER}"


def draft(digest: str) -> str:
    return f"<paper>\n{digest}\n</paper>\n\nWrite the deck. Reply with its Markdown alone."


def revision(pages: Sequence[Page], problems: Sequence[Problem], excerpts: str) -> str:
    """Only the pages at fault are given in full."""
    titles = "\n".join(f"{no}. {clip(read_content(page).title, 80)}" for no, page in enumerate(pages, 1))
    parts = [f"The deck now:\n{titles}"]
    parts += [f"<paper>\n{excerpts}\n</paper>"] if excerpts else []
    for no in sorted({problem.page or 0 for problem in problems}):
        notes = [f"<fix>{clip(text, 400)}</fix>" for page, text in problems if (page or 0) == no][:_NOTES_A_PAGE]
        source = [f"=== page {no} ===", pages[no - 1].source[:3000]] if no else []
        parts.append("\n".join([*source, *notes]))
    parts.append(
        "Make each fix, and reply with only the pages that change. Under a line === page N === write page N anew; "
        "under === after N === write pages to add; a line === delete N === removes one. N is always a number from "
        "the list above. Keep the number of pages within its limits."
    )
    return "\n\n".join(parts)


def again(reason: str) -> str:
    return f"Your reply could not be used: {clip(reason, 300)}. Reply again, in the form that was asked for."
