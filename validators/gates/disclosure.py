"""Before it chose the skill, the model had been sent nothing of it but its name and description."""

import re

from ..evidence import Evidence
from ..exchanges import LOG
from ..record import RECEIPT_FILE
from ..skilltext import line_fingerprints
from ..steps.witness import calls_of, model_calls
from ..streams.trace import READERS
from ..verdict import GateResult, Pointer, failed, passed, unproven

_DESCRIPTION_START = 60  # runtimes cut a long description short


def only_metadata(evidence: Evidence) -> GateResult:
    receipt, name = evidence.receipt, evidence.protocol.fill("$skill")
    tools = [tool for tool, (action, _) in READERS[evidence.runtime].TOOLS.items() if action == "skill"]
    instructions = set(receipt.fingerprints)
    if not instructions:
        return unproven("the receipt has no fingerprints of the skill's text", Pointer(RECEIPT_FILE))
    instructions -= set(line_fingerprints(receipt.description))
    checked: set[str] = set()
    offered = False
    for count, exchange in enumerate(evidence.shared(model_calls), 1):
        assert exchange.request is not None
        sent, here = exchange.request.text, Pointer(LOG, exchange.line)
        fresh = set(sent.splitlines()) - checked
        checked |= fresh
        if leaked := instructions.intersection(line_fingerprints("\n".join(fresh))):
            return failed(f"the model was sent {len(leaked)} lines of the skill before it chose it", here)
        offered = offered or (name in sent and _words(receipt.description)[:_DESCRIPTION_START] in _words(sent))
        if any(call.name in tools and name in call.arguments for call in calls_of(evidence, exchange)):
            if not offered:
                return failed("the model was never shown the skill's name and description", here)
            reason = f"the model chose the skill in request {count}, having seen only its name and description"
            return passed(reason, here, proof="the gateway's record of each request")
    return unproven("the gateway's record does not show the model choosing the skill", Pointer(LOG))


def _words(text: str) -> str:
    return re.sub(r"\W+", "", text)
