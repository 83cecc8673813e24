"""Ask the model, run its calls, and tell of each step, until it stops calling or runs out of turns."""

import base64
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...base.errors import SlideproofError
from ...base.wire import Image, Message, Reply, ToolCall, Usage, estimate_tokens
from ...validators.streams import builtin as stream
from ..models import Client, ModelError
from .menu import menu_for
from .tools import Toolbox

VERSION = "2"
MOST_REMINDERS = 2
_ROLE = "You work in a folder of files, with tools. Do the whole task, then reply in words, with no tool call."
_SKILLS = "When a skill below fits the task, first load it with read_skill, then follow it.\n\nSkills:"
_AGAIN = "Your reply was cut off or unreadable, so nothing was done. Make one short tool call at a time."
_MISSING = "The task is not done: there is no {} yet. Make the next tool call, or say why you cannot."
_REPEATED = "You have had this error before. Do not repeat the call: change it, or make another."
_UNSEEN = (
    "You take no images, so this one was not shown. If all else is done, finish now, and say that you could not look."
)
_LAYERS = {"read_skill": 2, "read_skill_file": 3}


def converse(
    client: Client, toolbox: Toolbox, prompt: str, max_turns: int, outputs: Sequence[str] = ()
) -> Iterator[stream.Line]:
    """A model that stops while one of the files `outputs` is missing is reminded of it."""
    listings = [stream.SkillListing(skill.name, skill.description) for skill in toolbox.skills.values()]
    catalog = "".join(f"\n- {skill.name}: {skill.description}" for skill in listings)
    messages = [Message("system", f"{_ROLE}\n\n{_SKILLS}{catalog}" if catalog else _ROLE), Message("user", prompt)]
    yield stream.StartLine(VERSION, client.endpoint.model, listings, list(toolbox.tools), estimate_tokens(catalog))
    reminders = 0
    for _ in range(max_turns):
        missing = [name for name in outputs if not (toolbox.workspace / name).exists()]
        try:
            reply = _ask(client, toolbox, messages, missing)
        except ModelError as error:
            yield stream.EndLine(False, error.kind, _sound(str(error)))
            return
        usage = reply.usage or Usage()
        calls = [stream.ToolCall(call.id, _sound(call.name), _sound(call.arguments)) for call in reply.calls]
        yield stream.AssistantLine(_sound(reply.text), calls, usage.input_tokens, usage.output_tokens)
        if not reply.calls and (reply.stop == "length" or "<tool_call>" in reply.text):
            messages += [*([reply.message] if reply.text else []), Message("user", _AGAIN)]
            continue
        if not reply.calls and reply.stop == "end" and missing and reminders < MOST_REMINDERS:
            messages += [reply.message, Message("user", _MISSING.format(" or ".join(missing)))]
            reminders += 1
            continue
        if not reply.calls:
            yield stream.EndLine(reply.stop == "end", reply.stop, _sound(reply.text))
            return
        messages.append(reply.message)
        for call in reply.calls:
            answer = _answer(toolbox, call)
            if answer.is_error and any(earlier.text == answer.text for earlier in messages):
                answer = replace(answer, text=f"{answer.text}\n{_REPEATED}")
            messages.append(answer)
            image = base64.b64encode(answer.images[0].data).decode() if answer.images else None
            layer = None if answer.is_error else _LAYERS.get(call.name)
            yield stream.ResultLine(
                call.id, not answer.is_error, answer.text, image, layer, estimate_tokens(answer.text)
            )
    yield stream.EndLine(False, "max_turns", f"the model was not done after {max_turns} turns. Raise --max-turns.")


def _ask(client: Client, toolbox: Toolbox, messages: list[Message], missing: Sequence[str]) -> Reply:
    """Images that the model refuses are taken out of `messages`. The gateway's record shows that it saw none."""
    try:
        return client.complete(messages, toolbox.definitions, menu=lambda: menu_for(toolbox, messages, missing))
    except ModelError as error:
        if error.kind != "text_only" or not any(message.images for message in messages):
            raise
    toolbox.model_sees = False
    messages[:] = [replace(m, text=f"{m.text}\n{_UNSEEN}", images=()) if m.images else m for m in messages]
    return _ask(client, toolbox, messages, missing)


def _answer(toolbox: Toolbox, call: ToolCall) -> Message:
    """A mistake goes back to the model, which can then correct it."""
    try:
        text, images = toolbox.call(call)
    except (SlideproofError, OSError, ValueError) as error:
        return Message("tool", _sound(f"Error: {error}"), call_id=call.id, is_error=True)
    return Message("tool", _sound(text), tuple(map(Image.of, images)), call_id=call.id)


def _sound(text: str) -> str:
    """JSON from a model can hold half of a surrogate pair, which UTF-8 cannot."""
    return text.encode(errors="replace").decode()
