"""Models: providers and their keys, the one client, the meter, and a scripted model for rehearsals and tests."""

from typing import TYPE_CHECKING

from ...base.exports import lazy
from ...base.wire import Image, Message, Reply, Request, Tool, ToolCall, Usage, estimate_tokens
from ...base.wire.recovery import extract_json
from .client import Client, check_key
from .failures import ModelError
from .meter import Budget, Meter, cost_of
from .prompted import Menu
from .providers import FREE, KEY_VARIABLES, PROVIDERS, Endpoint, Price, environment, resolve

if TYPE_CHECKING:
    from .scripted import Cut, Hang, Raw, Script, ScriptedServer, Status, in_turn

__all__ = [
    "FREE",
    "KEY_VARIABLES",
    "PROVIDERS",
    "Budget",
    "Client",
    "Cut",
    "Endpoint",
    "Hang",
    "Image",
    "Menu",
    "Message",
    "Meter",
    "ModelError",
    "Price",
    "Raw",
    "Reply",
    "Request",
    "Script",
    "ScriptedServer",
    "Status",
    "Tool",
    "ToolCall",
    "Usage",
    "check_key",
    "cost_of",
    "environment",
    "estimate_tokens",
    "extract_json",
    "in_turn",
    "resolve",
]
__getattr__ = lazy(__name__, {".scripted": ["Cut", "Hang", "Raw", "Script", "ScriptedServer", "Status", "in_turn"]})
