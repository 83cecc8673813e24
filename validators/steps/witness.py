"""The gateway's record is a second witness to the stream, and one that the agent cannot write to."""

import re
from typing import TYPE_CHECKING

from ...base.errors import InputError
from ..evidence import Evidence
from .deeds import Deed

if TYPE_CHECKING:
    from collections.abc import Sequence

    from ...base.wire import ToolCall
    from ..exchanges import Exchange


def model_calls(evidence: Evidence) -> "list[Exchange]":
    """The model requests that were answered whole."""
    from ..exchanges import LOG, read_exchanges

    if (exchanges := read_exchanges(evidence.run)) is None:
        raise InputError(f"{LOG} is missing")
    return [exchange for exchange in exchanges if exchange.kind == "model" and exchange.ok]


def model_made(evidence: Evidence, deed: Deed) -> bool:
    """Runtimes tidy a call's arguments, so only the letters and digits of what it acts on are compared."""
    target = _letters(deed.target if deed.kind == "run" else deed.target.rpartition("/")[2])
    return any(_letters(deed.tool) in call and target in call for call in evidence.shared(_said))


def images_sent(evidence: Evidence, call_id: str, streamed: list[bytes]) -> list[bytes]:
    """The images that the model was sent in answer to a call. `streamed` is what the stream holds, if anything."""
    for exchange in reversed(evidence.shared(model_calls)) if streamed else ():
        messages = exchange.request.messages if exchange.request else ()
        if any(image.data in streamed for message in messages for image in message.images):
            return streamed
    asked = False
    for exchange in evidence.shared(model_calls):
        if asked and (request := exchange.request) and (result := request.result(call_id)):
            after = request.messages[request.messages.index(result) :]
            return [image.data for message in after for image in message.images]
        asked |= exchange.reply is not None and any(call.id == call_id for call in exchange.reply.calls)
    return []


def calls_of(evidence: Evidence, exchange: "Exchange") -> "Sequence[ToolCall]":
    """Our own runtime also takes the calls that a small model writes as text."""
    reply = exchange.repaired_reply if evidence.runtime == "builtin" else exchange.reply
    return reply.calls if reply else ()


def _said(evidence: Evidence) -> list[str]:
    calls = (call for exchange in evidence.shared(model_calls) for call in calls_of(evidence, exchange))
    return [_letters(re.sub(r"\\(u[0-9a-fA-F]{4}|.)", _unescaped, f"{call.name} {call.arguments}")) for call in calls]


def _unescaped(escape: re.Match[str]) -> str:
    return chr(int(escape[1][1:], 16)) if len(escape[1]) > 1 else " "


def _letters(text: str) -> str:
    return re.sub(r"[^a-z0-9]", "", text.lower())
