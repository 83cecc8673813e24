"""The two protocols that models speak, read and written once for the client, the servers and the validators."""

from .codec import CODECS, EVENT_STREAM, ROUTES, Kind, WireError, read_reply, read_request, read_upload
from .types import Image, Json, Message, Reply, Request, Tool, ToolCall, Usage, Wire, estimate_tokens, estimate_usage

__all__ = [
    "CODECS",
    "EVENT_STREAM",
    "ROUTES",
    "Image",
    "Json",
    "Kind",
    "Message",
    "Reply",
    "Request",
    "Tool",
    "ToolCall",
    "Usage",
    "Wire",
    "WireError",
    "estimate_tokens",
    "estimate_usage",
    "read_reply",
    "read_request",
    "read_upload",
]
