"""Lets callers with the run's token, and no others, reach the provider's model API, and nothing else."""

import hmac
import os
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from http.client import HTTPException
from pathlib import Path
from typing import Any, Self

from ...base.errors import InputError
from ...base.wire import ROUTES, Kind, Usage, Wire, WireError, read_upload
from ..models.failures import ModelError, error_body, unavailable
from ..models.meter import Budget, Meter, cost_of
from ..models.providers import Endpoint
from ..models.serving import Call, LoopbackServer
from .ledger import Ledger
from .recorder import Recorder, SplitRequest, split_request
from .relay import HOP_HEADERS, Relay
from .upstream import Upstream

TOKEN_PREFIX = "slideproof-run-"
_NOT_FORWARDED = HOP_HEADERS | {"host", "accept-encoding", "proxy-authorization", "proxy-connection"}
_CREDENTIALS = {"authorization": "Bearer {}", "x-api-key": "{}"}


def check_budget(endpoint: Endpoint, budget: Budget | None) -> None:
    """Refuse a limit that cannot be kept, or that allows no call."""
    # Claude Code turns an alias such as "sonnet" into a model's name, which is checked when it is sent.
    is_alias = endpoint.provider == "anthropic" and "-" not in endpoint.model
    if not is_alias and (refusal := Meter(budget).refusal(endpoint)):
        raise InputError(str(refusal))


class Gateway:
    """Serves on loopback, and on `socket_path` too, while in a `with` block. Records into `run_dir`/gateway.

    `timeout` bounds the provider's silence.
    """

    def __init__(
        self,
        endpoint: Endpoint,
        run_dir: Path | None = None,
        budget: Budget | None = None,
        socket_path: Path | None = None,
        timeout: float = 600,
    ) -> None:
        self.token = TOKEN_PREFIX + os.urandom(16).hex()
        self._provider, self._run_dir, self._socket_path = endpoint, run_dir, socket_path
        self._ledger = Ledger(endpoint, Meter(budget))
        self._upstream = Upstream(endpoint.base_url, timeout)
        self._in_flight: set[Relay] = set()
        self._last_silence: float | None = None
        check_budget(endpoint, budget)

    def __enter__(self) -> Self:
        self._opened = time.monotonic()
        self._recorder = Recorder(self._run_dir) if self._run_dir else None
        self._server = LoopbackServer(self._handle, self._socket_path)
        self.port = self._server.port
        if self._provider.price is None:  # load the prices while the runtime starts
            threading.Thread(target=cost_of, args=(self._provider, Usage()), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._last_silence = self.silent_seconds
        self._upstream.close()
        self._server.close()

    def base_url(self, port: int | None = None) -> str:
        """The address as a runtime of this protocol takes it. `port` is that of a bridge to the gateway."""
        prefix = f"/{self.token}" if self._provider.login else ""
        return f"http://127.0.0.1:{port or self.port}{prefix}" + ("/v1" if self._provider.wire == "chat" else "")

    @property
    def endpoint(self) -> Endpoint:
        """The model as a `Client` reaches it through the gateway."""
        return replace(self._provider, base_url=f"http://127.0.0.1:{self.port}/v1", key=self.token)

    @property
    def usage(self) -> Usage:
        return self._ledger.settled().meter.usage

    @property
    def stop(self) -> ModelError | None:
        """Why the run must end: a refused key, an empty account, or a budget that is spent or cannot be kept."""
        return self._ledger.settled().stop

    @property
    def last_failure(self) -> ModelError | None:
        """How the last model call failed, or None if it did not."""
        return self._ledger.settled().last_failure

    @property
    def provider_failed(self) -> bool:
        return bool((failure := self.last_failure) and failure.providers_fault)

    @property
    def silent_seconds(self) -> float:
        """How long the latest call has waited for a byte from the provider, now or when the gateway closed."""
        if self._last_silence is not None:
            return self._last_silence
        return min((time.monotonic() - relay.heard for relay in self._in_flight.copy()), default=0)

    def _handle(self, call: Call) -> None:
        _, first, rest = [*call.path.split("/", 2), "", ""][:3]
        in_path = self._is_token(first)
        if not (in_path or self._is_token(call.credential)):
            return call.refuse(401, "authentication_error", "this gateway serves only the run that started it")
        path = f"/{rest}" if in_path else call.path
        route = ROUTES.get((call.command, path.partition("?")[0]))
        if route is None or not (path.isascii() and path.isprintable()):
            return call.refuse(404, "not_found_error", "this gateway relays only the model API")
        kind, wire = route
        body = call.read_body()
        try:
            request = split_request(body) if wire else None
        except WireError as error:
            return call.refuse(400, "invalid_request_error", str(error))
        ledger = self._ledger.settled()
        if request and kind == "model":
            ledger.end(ledger.meter.refusal(self._provider, request.model))
        if stop := ledger.stop:
            return call.refuse(401 if stop.kind == "key_refused" else 402, stop.kind, str(stop))
        return self._forward(call, path, body, kind, wire, request)

    def _is_token(self, text: str) -> bool:
        return hmac.compare_digest(text.encode(), self.token.encode())

    def _headers(self, call: Call) -> dict[str, str]:
        """The runtime's own, with the key where the token stood."""
        headers = {name.lower(): value for name, value in call.headers.items() if name.lower() not in _NOT_FORWARDED}
        for name, form in _CREDENTIALS.items():
            if self.token in headers.get(name, ""):
                del headers[name]
                headers |= {name: form.format(self._provider.key)} if self._provider.key else {}
        return headers

    def _forward(
        self, call: Call, path: str, body: bytes, kind: Kind, wire: Wire | None, request: SplitRequest | None
    ) -> None:
        relay = Relay(call, call.credential if self._provider.login else self._provider.key)
        started, failure, stored = time.monotonic(), None, None
        with ExitStack() as stack:
            self._in_flight.add(relay)
            try:
                sending = self._upstream.send(call.command, path.removeprefix("/v1"), self._headers(call), body)
                sent = stack.enter_context(sending)
                stored = self._store(call, body, request)  # while the provider thinks
                relay.receive(sent.response())
            except (OSError, HTTPException, ValueError) as error:
                relay.abandoned = self._last_silence is not None
                failure = None if relay.abandoned else unavailable(replace(self._provider, key=relay.key), error)
            finally:
                self._in_flight.discard(relay)
            with self._ledger.settling():
                with suppress(OSError):
                    if relay.complete or relay.streaming:
                        relay.finish()
                    elif failure:
                        call.answer(502, error_body("api_error", str(failure)))
                if request and wire and kind == "model":
                    self._ledger.enter(wire, request.model, body, relay, failure)
                self._record(path, started, relay, self._store(call, body, request) if stored is None else stored)

    def _store(self, call: Call, body: bytes, request: SplitRequest | None) -> dict[str, Any]:
        if self._recorder and body:
            with self._writing(), suppress(WireError):
                if request:
                    return self._recorder.store_request(request)
                return {"upload": self._recorder.store(read_upload(body, call.headers.get("content-type", "")).data)}
        return {}

    def _record(self, path: str, started: float, relay: Relay, stored: dict[str, Any]) -> None:
        if self._recorder:
            with self._writing():
                self._recorder.write(
                    bytes(relay.data),
                    method=relay.call.command,
                    path=path,
                    started=round(started - self._opened, 3),
                    seconds=round(time.monotonic() - started, 3),
                    status=relay.status,
                    content_type=relay.content_type,
                    complete=relay.complete,
                    **stored,
                )

    @contextmanager
    def _writing(self) -> Iterator[None]:
        """No more is paid for once the evidence cannot be kept."""
        try:
            yield
        except OSError as error:
            problem = f"the gateway cannot write its record ({error.strerror}). Free some disk space, and run again."
            self._ledger.end(ModelError("unrecorded", problem))
