"""A scripted model that makes the slide. Like a real one, it knows only the prompt and what its tools return."""

import json
import re

import msgspec

from ....base.wire import Reply, Request
from ....harness.rehearsal.dialects import DIALECTS
from ....harness.runtimes import RUNTIMES
from ..style_files import EXAMPLES_FILE, RULES_FILE, sections
from ..tasks import SlideTask
from ..traits import Look
from .layout import design_slide
from .rules import UNSTATED, read_rules

BUILD_SCRIPT = "scripts/build_slide.py"
_TASK = re.compile(r'^\{"id":.*\}$', re.MULTILINE)
_LINE_NUMBER = re.compile(r"^ *\d+[\t→]", re.MULTILINE)


def follow_skill(runtime: str, skill: str, deck: str, request: Request) -> Reply:
    hands = DIALECTS[runtime](skill, f"{RUNTIMES[runtime].skills_folder}/{skill}", ".")
    taken = [message for message in request.messages if message.calls]
    if not request.tools or len(taken) > 2:
        return Reply("The offline executor has followed the skill's rules. No model was involved.")
    if not taken:
        return Reply(calls=(hands.invoke(),))
    if len(taken) == 1:
        return Reply(calls=(hands.read(RULES_FILE), hands.read(EXAMPLES_FILE)))
    results = (request.result(call.id) for call in taken[1].calls)
    rules, examples = (_LINE_NUMBER.sub("", result.text) if result else "" for result in results)
    asked = next(found for message in request.messages if (found := _TASK.search(message.text)))
    task = msgspec.json.decode(asked[0], type=SlideTask)
    slide = json.dumps(design_slide(task, rules_for(task, rules, examples)), ensure_ascii=False)
    return Reply(calls=(hands.write("slide.json", slide), hands.run(BUILD_SCRIPT, "slide.json", "--output", deck)))


def rules_for(task: SlideTask, rules: str, examples: str) -> Look:
    """An example that is headed with the task's kind of exhibit overrides the general rules."""
    look, lines = UNSTATED | read_rules(rules), examples.split("\n")
    for heading, span in sections(examples):
        if task.exhibit and re.search(rf"\b{task.exhibit}", heading, re.IGNORECASE):
            look |= read_rules("\n".join(lines[span]))
    return look
