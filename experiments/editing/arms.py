"""The two arms. They differ in their tools, and in the few lines of the prompt that introduce those."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from ...base.wire import Reply, Request, ToolCall
from .kinds.draft import DECK_FILE
from .suite import EditTask

RULES = (
    "Change nothing that was not asked for. Text that you change keeps its formatting. A chart's workbook must match"
    " the chart. The file must open in PowerPoint with no repair. Slides count from 1, hidden ones too."
)


class Arm(NamedTuple):
    tools: tuple[str, ...]
    briefing: str

    def prompt(self, task: EditTask) -> str:
        place = f"The deck is {DECK_FILE}, in the working folder. Edit it in place."
        return f"{task.instruction}\n\n{place} {RULES}\n\n{self.briefing} render_deck shows you slides.\n"


ARMS = {
    "tools": Arm(
        ("read_deck", "edit_deck", "lint_deck", "render_deck", "view_image"),
        "Look at the slides that you need with read_deck, and change them with edit_deck.",
    ),
    "code": Arm(
        ("run_python", "render_deck", "view_image"),
        "Look at the deck, and change it, with run_python. Each program starts afresh, so open the deck and save it"
        " in the same one. Use only python-pptx, lxml, XlsxWriter, Pillow and the standard library: a program that"
        " uses slideproof or rpptx fails the task. Where python-pptx has no call, edit the XML. Words may be split over"
        " runs, setting .text drops their formatting, and chart.replace_data rewrites the workbook too.",
    ),
}


def play(calls: Sequence[tuple[str, dict[str, Any]]], request: Request) -> Reply:
    """A scripted model, for rehearsals: one of `calls` in each turn."""
    turn = sum(message.role == "assistant" for message in request.messages)
    return Reply(calls=(ToolCall.of(*calls[turn]),)) if turn < len(calls) else Reply("Done.")
