"""What OpenEnv's server lacks: a token, a check on the origin, and an end to idle connections."""

import asyncio
import hmac
import json
import os
from collections.abc import Awaitable, Callable
from typing import Any

from ....harness.models.providers import is_loopback

TOKEN_VARIABLE = "SLIDEPROOF_FORGE_TOKEN"
Message = dict[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]


def configured_token() -> str | None:
    return os.environ.get(TOKEN_VARIABLE, "").strip() or None


def is_local(address: str) -> bool:
    """Whether a host, with or without its port, is on loopback."""
    try:
        return is_loopback(f"//{address}") or is_loopback(f"//[{address}]")
    except ValueError:
        return False


class Guard:
    """ASGI middleware."""

    def __init__(self, app: Any, token: str | None, idle: float) -> None:
        self._app, self._token, self._idle = app, token, idle

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        if scope["type"] != "lifespan" and (refusal := self._refusal(scope)):
            from starlette.responses import JSONResponse

            if scope["type"] == "websocket":
                await send({"type": "websocket.close", "code": 1008})  # before the handshake, this is a 403
            else:
                await JSONResponse({"detail": refusal[1]}, refusal[0])(scope, receive, send)  # pyright: ignore
        else:
            await self._app(scope, self._until_idle(receive, send) if scope["type"] == "websocket" else receive, send)

    def _refusal(self, scope: Message) -> tuple[int, str] | None:
        headers = {name.decode("latin-1"): value.decode("latin-1") for name, value in scope["headers"]}
        host, given = headers.get("host", ""), headers.get("authorization", "").encode("latin-1")
        if headers.get("origin") not in (None, f"http://{host}", f"https://{host}"):
            return 403, "a foreign origin is refused"
        if self._token:
            is_known = hmac.compare_digest(given, f"Bearer {self._token}".encode())
            return None if is_known else (401, "send the header Authorization: Bearer TOKEN")
        if not is_local((scope.get("server") or ("",))[0]):  # whoever started the server chose the address
            return 403, f"any address but loopback needs a token in {TOKEN_VARIABLE}"
        # A web page can point a name of its own at this machine, and is then of the same origin.
        return None if is_local(host) else (403, "a foreign host is refused")

    def _until_idle(self, receive: Receive, send: Send) -> Receive:
        """The server waits for a message only between steps, so a slow step is never taken for idleness."""

        async def patient() -> Message:
            try:
                return await asyncio.wait_for(receive(), self._idle)
            except TimeoutError:
                error = {
                    "message": f"the episode expired after {self._idle:g} s idle. Call reset.",
                    "code": "SESSION_ERROR",
                }
                await send({"type": "websocket.send", "text": json.dumps({"type": "error", "data": error})})
                return {"type": "websocket.disconnect", "code": 1000}

        return patient
