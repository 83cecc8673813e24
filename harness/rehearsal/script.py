"""Turn a protocol's steps and the planner's outline into a model's turns."""

import re
from collections.abc import Callable, Iterator

from ...base.wire import Message, Reply, Request, ToolCall
from ...documents.outline import Outline
from ...validators.protocol import Step
from ..inputs import TEMPLATE_FILE, Inputs, theme_argument
from ..options import Brief
from .dialects import DIALECTS, Builtin, WithShell

Turn = tuple[ToolCall, ...]
_FAILED = re.compile(r"^Command failed with exit code|^Error: ", re.MULTILINE)  # the chat wire has no error flag


def rehearsal(
    runtime: str, inputs: Inputs, brief: Brief, workspace: str, skill_dir: str | None
) -> Callable[[Request], Reply]:
    """A scripted model. Its reply depends on the request alone, so a retry gets the same one."""
    hands = DIALECTS[runtime](inputs.skill.name if inputs.skill else "", skill_dir or "", workspace)
    turns = [turn for step in inputs.protocol.steps for turn in _turns(step, hands, inputs, brief)]

    def reply(request: Request) -> Reply:
        taken = [message for message in request.messages if message.calls]
        if request.tools and taken and (failure := _failure(request, taken[-1])):
            return Reply(f"The rehearsal stopped, because a step failed: {failure.text[-1500:]}")
        if request.tools and len(taken) < len(turns):
            return Reply(calls=turns[len(taken)])
        return Reply("The offline planner has taken each step of the protocol. No model was involved.")

    return reply


def _failure(request: Request, turn: Message) -> Message | None:
    for call in turn.calls:
        result, runs = request.result(call.id), call.name in ("Bash", "run_skill_script")
        if result and (result.is_error or (runs and _FAILED.search(result.text))):
            return result
    return None


def _turns(step: Step, hands: Builtin, inputs: Inputs, brief: Brief) -> Iterator[Turn]:
    fill, file = inputs.protocol.fill, step.file or ""
    match step.do, file:
        case "invoke", _:
            yield (hands.invoke(),)
        case "read", _:
            yield (hands.read(file),)
        case "look", _:
            yield (hands.look(fill(file)),)
        case "run", "scripts/build_deck.py" if inputs.paper:
            yield (hands.write("outline.json", _outline(inputs, brief).to_json()),)
            style = {"--theme": theme_argument(brief), "--template": brief.template and TEMPLATE_FILE}
            flags = [word for flag, value in style.items() if value for word in (flag, value)]
            yield (hands.run(file, "outline.json", "--paper", fill("$paper"), "--output", fill("$deck"), *flags),)
        case "run", "scripts/html2pptx.js" if inputs.paper and isinstance(hands, WithShell):
            from .html_deck import html_project

            files = html_project(_outline(inputs, brief), inputs.paper, inputs.protocol, f"{hands.skill_dir}/{file}")
            yield tuple(hands.write(path, content) for path, content in files.items())
            yield (hands.shell("python", "crop.py"),)
            yield (hands.shell("node", "build.js"),)
        case "run", "scripts/thumbnail.py":
            yield (hands.run(file, fill("$deck"), fill("$grid").removesuffix(".jpg"), "--cols", "4"),)
        case "run", _:  # any other skill's script: what it takes, then what it makes
            yield (hands.run(file, *map(fill, filter(None, [step.takes, *step.makes]))),)


def _outline(inputs: Inputs, brief: Brief) -> Outline:
    from ...documents.planner import plan

    assert inputs.paper
    return plan(inputs.paper, brief.slides, brief.audience or "researchers", brief.language)
