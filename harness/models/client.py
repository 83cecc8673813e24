"""The one client, for both protocols."""

import json
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Self, TypeVar

from ...base.errors import SetupError
from ...base.wire import CODECS, Message, Reply, Request, Tool, Usage, WireError, estimate_usage, read_reply
from ...base.wire.codec import assemble_request
from ...base.wire.recovery import extract_json, recover
from .failures import ModelError, classify, failure_in, retry_delay, unavailable
from .meter import Budget, Meter
from .prompted import Menu, reply_format, tools_were_dropped, with_plain_answer, with_tools_in_prompt
from .providers import Endpoint, is_loopback, other_regions, withhold_key

if TYPE_CHECKING:
    import httpx

T = TypeVar("T")
_TRIAL_TOKENS = 100
_TOOLS_OR_REASONING = "Function tools with reasoning_effort are not supported"  # OpenAI, on chat completions


class Client:
    """Calls one model, with retries, and meters it. Threads may share a client, and clients a meter."""

    def __init__(
        self,
        endpoint: Endpoint,
        budget: Budget | None = None,
        meter: Meter | None = None,
        retries: int = 4,
        timeout: float | None = 600,
    ) -> None:
        self.endpoint = endpoint
        self.meter = meter or Meter(budget)
        self.retries = retries
        self._tools_in_prompt = False
        self._beside_tools: dict[str, str] = {}
        self._untried = endpoint.provider == "custom" and endpoint.wire == "chat"
        self._http = _connect(endpoint, timeout)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._http.close()

    @property
    def usage(self) -> Usage:
        return self.meter.usage

    def complete(
        self,
        messages: Sequence[Message],
        tools: Sequence[Tool] = (),
        max_tokens: int | None = None,
        extra: Mapping[str, Any] | None = None,
        menu: Callable[[], Menu] | None = None,
    ) -> Reply:
        """The model's next turn, or a `ModelError`. `extra` adds fields to the request, such as `seed`.

        A model with no tool calls of its own is held to a schema of the `tools`, which `menu` may narrow.
        """
        fields = {"model": self.endpoint.model, "max_tokens": max_tokens}
        request = replace(assemble_request(self.endpoint.wire, fields, map(_sendable, messages)), tools=tools)
        if tools and self._tools_in_prompt:
            offered = menu() if menu else Menu(tools, tools)
            in_words = with_tools_in_prompt(replace(request, tools=offered.tools))
            reply = self._send(in_words, {"response_format": reply_format(offered), **(extra or {})})
            return with_plain_answer(recover(reply, request))
        # A model whose tools were dropped can ramble until its context is full, so the first reply is kept short.
        on_trial = bool(tools) and self._untried and not max_tokens
        self._untried &= not tools
        reply = recover(self._send(request, extra, _TRIAL_TOKENS if on_trial else None), request)
        dropped = tools_were_dropped(request, reply)
        self._tools_in_prompt |= dropped
        if dropped or (on_trial and reply.stop == "length"):
            return self.complete(messages, tools, max_tokens, extra, menu)
        return reply

    def ask_json(self, messages: Sequence[Message], shape: type[T], attempts: int = 3, **options: Any) -> T:
        """The reply as a `shape`, any type that msgspec knows. A reply that does not fit goes back with the reason."""
        import msgspec

        turns, problem = list(messages), None
        for _ in range(attempts):
            reply = self.complete(turns, **options)
            try:
                return msgspec.convert(extract_json(reply.text), shape, strict=False)
            except (ValueError, msgspec.ValidationError) as error:
                problem = "it was cut off at the output limit" if reply.stop == "length" else error
            turns += [reply.message, Message("user", f"That cannot be used: {problem}. Answer with the JSON alone.")]
        raise ModelError("malformed", f"{self.endpoint.model} gave no usable JSON in {attempts} replies: {problem}.")

    def _send(self, request: Request, extra: Mapping[str, Any] | None, first_limit: int | None = None) -> Reply:
        attempt = 0
        while True:
            if refusal := self.meter.refusal(self.endpoint):
                raise refusal
            limited = replace(request, max_tokens=first_limit) if first_limit and not attempt else request
            fields = {**(extra or {}), **(self._beside_tools if request.tools else {})}
            outcome, headers = self._attempt(limited, fields)
            if isinstance(outcome, Reply):
                return outcome
            if _TOOLS_OR_REASONING in str(outcome) and request.tools and fields.get("reasoning_effort") != "none":
                self._beside_tools = {"reasoning_effort": "none"}
                continue
            delay = retry_delay(outcome, headers, attempt)
            if delay is None or attempt >= self.retries:
                raise outcome
            time.sleep(delay)
            attempt += 1

    def _attempt(self, request: Request, extra: Mapping[str, Any]) -> tuple[Reply | ModelError, Mapping[str, str]]:
        import httpx

        endpoint = self.endpoint
        body = CODECS[endpoint.wire].write_request(request)
        if endpoint.wire == "chat" and request.max_tokens:
            body[endpoint.spec.limit_field] = body.pop("max_tokens")
        content = json.dumps({**body, **extra}, ensure_ascii=False).encode(errors="replace")
        try:
            response = self._http.post(endpoint.base_url + CODECS[endpoint.wire].PATH, content=content)
            if not response.is_success:
                return classify(endpoint, response.status_code, response.content, response.headers), response.headers
            data = withhold_key(response.content, endpoint.key)
            reply = read_reply(endpoint.wire, data, response.headers.get("content-type", ""))
        except (httpx.RequestError, WireError) as error:
            return unavailable(endpoint, error), {}
        if reply.usage or not reply.error:
            reply = replace(reply, usage=self.meter.add(endpoint, reply.usage or estimate_usage(request, reply)))
        return failure_in(endpoint, reply) or reply, response.headers


def _sendable(message: Message) -> Message:
    """Providers refuse a conversation that holds an empty turn, or a call whose arguments are not JSON."""
    if message.role == "assistant" and not (message.text.strip() or message.calls):
        return replace(message, text="(no reply)")
    calls = [call if call.input_or_empty else replace(call, arguments="{}") for call in message.calls]
    return replace(message, calls=calls)


def _connect(endpoint: Endpoint, timeout: float | None) -> "httpx.Client":
    import httpx

    headers = {"content-type": "application/json", "user-agent": "slideproof"}
    if endpoint.wire == "messages":
        headers["anthropic-version"] = "2023-06-01"
    if endpoint.key:
        chat = endpoint.wire == "chat"
        headers |= {"authorization": f"Bearer {endpoint.key}"} if chat else {"x-api-key": endpoint.key}
    local = is_loopback(endpoint.base_url)  # no proxy, and over plain HTTP no certificates to load
    try:
        return httpx.Client(
            headers=headers,
            timeout=httpx.Timeout(timeout, connect=min(timeout or 10, 10)),
            trust_env=not local or endpoint.base_url.startswith("https:"),
            verify=not (local and endpoint.base_url.startswith("http:")),
        )
    except (ImportError, ValueError, OSError) as error:
        raise SetupError(f"the proxy or certificate settings in the environment cannot be used: {error}") from error


def check_key(endpoint: Endpoint, timeout: float = 5) -> Endpoint:
    """Try the key without using a token, and return the endpoint, in the region that takes the key.

    Raises `ModelError` for a refused key, an empty account or an unreachable server. Any other answer passes, since
    a compatible server need not list its models and a narrow key need not be allowed to.
    """
    if endpoint.login:
        return endpoint
    failure = _try_key(endpoint, timeout)
    if failure is None or not (failure.fatal or failure.status is None):
        return endpoint
    if failure.kind != "no_credit" and (others := other_regions(endpoint)):
        with ThreadPoolExecutor() as pool:
            for other, refusal in zip(others, pool.map(lambda other: _try_key(other, timeout), others), strict=True):
                if refusal is None:
                    return other
    if failure.kind == "key_refused" and (failure.status == 403 or "Missing scopes" in str(failure)):
        return endpoint
    raise failure


def _try_key(endpoint: Endpoint, timeout: float) -> ModelError | None:
    import httpx

    try:
        with _connect(endpoint, timeout) as http:
            response = http.get(endpoint.base_url + (endpoint.spec.key_check if endpoint.official else "/models"))
    except httpx.RequestError as error:
        # A server that is merely busy has not refused anything.
        return (
            classify(endpoint, 408, b"", {}) if isinstance(error, httpx.ReadTimeout) else unavailable(endpoint, error)
        )
    return None if response.is_success else classify(endpoint, response.status_code, response.content, response.headers)
