"""The gateway's account of a run: what it has used, how its last call went, and whether it must stop."""

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

from ...base.wire import Reply, Usage, Wire, WireError, estimate_tokens, estimate_usage, read_reply, read_request
from ..models.failures import ModelError, classify, failure_in, unavailable
from ..models.meter import Meter
from ..models.providers import Endpoint
from .relay import Relay

_SETTLE_SECONDS = 5


class Ledger:
    def __init__(self, endpoint: Endpoint, meter: Meter) -> None:
        self.endpoint, self.meter = endpoint, meter
        self.stop: ModelError | None = None
        self.last_failure: ModelError | None = None
        self._changed = threading.Condition()
        self._settling: set[int] = set()

    @contextmanager
    def settling(self) -> Iterator[None]:
        """A reply goes to the runtime first and into the account after. Whoever asks meanwhile waits in `settled`."""
        with self._changed:
            self._settling.add(threading.get_ident())
        try:
            yield
        finally:
            with self._changed:
                self._settling.discard(threading.get_ident())
                self._changed.notify_all()

    def settled(self) -> "Ledger":
        with self._changed:
            if threading.get_ident() not in self._settling:
                pending = set(self._settling)
                self._changed.wait_for(lambda: not pending & self._settling, _SETTLE_SECONDS)
        return self

    def end(self, reason: ModelError | None) -> None:
        """Stop the run for `reason`, if there is one and it is the first."""
        with self._changed:
            self.stop = self.stop or reason

    def enter(self, wire: Wire, model: str, request: bytes, relay: Relay, failure: ModelError | None) -> None:
        """Account for one model call. `failure` is what broke its connection, if anything did."""
        endpoint = self.endpoint
        if 200 <= relay.status < 300:
            try:
                reply = read_reply(wire, bytes(relay.data), relay.content_type)
            except WireError as error:
                reply, failure = Reply(complete=False), failure or unavailable(endpoint, error)
            if relay.complete:
                failure = failure or failure_in(endpoint, reply)
            if reply.usage or reply.text or reply.calls or not reply.error:
                self.meter.add(endpoint, _usage(wire, request, reply), model)
        elif relay.complete:
            failure = classify(endpoint, relay.status, bytes(relay.data), dict(relay.headers))
        if failure or not relay.abandoned:
            self.last_failure = failure
        self.end(failure if failure and failure.fatal else self.meter.spent())


def _usage(wire: Wire, request: bytes, reply: Reply) -> Usage:
    """As the provider counted. Where it did not, an estimate, so that a budget still holds."""
    if reply.usage and reply.complete:
        return reply.usage
    estimate = Usage(estimate_tokens(request.decode(errors="replace")), estimated=True)
    with suppress(ValueError, RecursionError):
        estimate = estimate_usage(read_request(wire, json.loads(request)), reply)
    if reply.usage:
        return replace(
            reply.usage, output_tokens=max(reply.usage.output_tokens, estimate.output_tokens), estimated=True
        )
    return estimate
