"""What a provider's failure means, whose fault it is and whether to try again: one policy for client and gateway."""

import json
import random
import re
import time
from collections.abc import Mapping
from typing import Any, Literal

from ...base.errors import SlideproofError
from ...base.wire import Reply
from .providers import Endpoint

Kind = Literal[
    "key_refused",
    "no_credit",
    "budget_spent",
    "price_unknown",
    "rate_limited",
    "unavailable",
    "not_found",
    "bad_request",
    "text_only",
    "malformed",
    "unrecorded",
]
MAX_WAIT_SECONDS = 120
_FATAL = ("key_refused", "no_credit", "budget_spent", "price_unknown", "unrecorded")
_NO_CREDIT = (
    r"insufficient_quota|exceeded_current_quota_error|enforced_spend_limit_reached|billing_error|AccountOverdue"
    r"|credit balance is too low|insufficient (balance|credits)"
)
_BAD_KEY = r"API_KEY_INVALID|API key not valid|pass a valid API key|invalid_api_key|authentication_error"
# As llama.cpp, Ollama, OpenRouter, LM Studio, OpenAI and vLLM put it. Their statuses run from 400 to 500.
_NO_IMAGES = r"image input is not supported|support image(s| input)|image_url is only supported|not a multimodal model"
_STATUS_OF_TYPE = {"rate_limit_error": 429, "invalid_request_error": 400, "not_found_error": 404}


class ModelError(SlideproofError):
    """A model call that failed. `kind` is its named reason."""

    def __init__(self, kind: Kind, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.kind: Kind = kind
        self.status = status
        self.exit_code = 2 if kind in ("key_refused", "no_credit", "price_unknown", "not_found") else 1

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.kind, str(self), self.status)

    @property
    def fatal(self) -> bool:
        """No later call can succeed."""
        return self.kind in _FATAL

    @property
    def passing(self) -> bool:
        """The same call may well succeed later."""
        return self.kind in ("rate_limited", "unavailable")

    @property
    def providers_fault(self) -> bool:
        """It says nothing of the agent or the model."""
        return self.kind in ("key_refused", "no_credit", "rate_limited", "unavailable", "not_found")


def classify(endpoint: Endpoint, status: int, body: bytes, headers: Mapping[str, str]) -> ModelError:
    """The meaning of an error reply, or with status 200 of an error inside one. `headers` have lower-case names."""
    text = endpoint.withhold_key(body.decode(errors="replace"))
    error = _error_object(text)
    code = error.get("code")
    if status == 200:
        status = (
            code if isinstance(code, int) and 400 <= code < 600 else _STATUS_OF_TYPE.get(str(error.get("type")), 500)
        )
    words = "".join(char if char.isprintable() else " " for char in str(error.get("message") or text)[:400])
    said = f"(HTTP {status}: {' '.join(endpoint.withhold_key(words).split()) or 'no reason given'})"
    host = endpoint.host
    if error.get("type") in _FATAL:  # our own gateway has already said what to do
        return ModelError(error["type"], words, status)
    if re.search(_NO_IMAGES, text, re.I):
        return ModelError("text_only", f"{endpoint.model} takes no images {said}. Choose a model that does.", status)
    if status == 402 and "retry-after" in headers:
        return ModelError("rate_limited", f"{host} asks for a pause {said}. Try again later.", status)
    if status == 402 or re.search(_NO_CREDIT, text, re.I) or (status == 403 and re.search("quota|usage limit", text)):
        return ModelError("no_credit", f"the account at {host} is out of credit {said}. Top it up.", status)
    if status == 401 or (status == 403 and "flagged" not in text) or (status < 500 and re.search(_BAD_KEY, text)):
        return ModelError("key_refused", f"{host} refused {_credential(endpoint, said)}", status)
    if status == 429:
        return ModelError("rate_limited", f"{host} limits the rate of requests {said}. Try again later.", status)
    if status in (408, 409) or status >= 500:
        return ModelError("unavailable", f"{host} failed {said}. Try again later.", status)
    if status in (404, 405) or 300 <= status < 400:
        advice = "Check --model and --base-url."
        return ModelError("not_found", f"{endpoint.base_url} does not serve {endpoint.model} {said}. {advice}", status)
    return ModelError("bad_request", f"{host} rejected the request {said}.", status)


def failure_in(endpoint: Endpoint, reply: Reply) -> ModelError | None:
    """What went wrong inside an HTTP 200, if anything did."""
    if reply.error:
        return classify(endpoint, 200, json.dumps(reply.error).encode(), {})
    return None if reply.complete else unavailable(endpoint, "the stream was cut")


def unavailable(endpoint: Endpoint, cause: object) -> ModelError:
    reason = endpoint.withhold_key(str(cause)) or type(cause).__name__
    return ModelError(
        "unavailable", f"no whole reply came from {endpoint.host} ({reason}). Check that it is reachable."
    )


def _credential(endpoint: Endpoint, said: str) -> str:
    if endpoint.login:
        return f"the login {said}. Log in again with `claude`."
    if not endpoint.key:
        return f"a request with no key {said}. Set {endpoint.spec.key_variables[0]}."
    return f"the key {said}. Put a valid key for that address in {endpoint.key_variable or 'the environment'}."


def _error_object(text: str) -> dict[str, Any]:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return {}
    match value:
        case {"error": dict(error)} | [{"error": dict(error)}, *_]:
            return error
        case {"error": str(message)} | {"message": str(message)} | {"detail": str(message)}:
            return {"message": message}
    return {}


def retry_delay(error: ModelError, headers: Mapping[str, str], attempt: int) -> float | None:
    """Seconds to wait after the failure of `attempt`, counted from 0, or None to give up."""
    advice = headers.get("x-should-retry")
    if error.fatal or advice == "false" or not (advice == "true" or error.passing):
        return None
    asked = _asked_delay(headers)
    if asked is None:
        return min(8, 0.5 * 2**attempt) * random.uniform(0.75, 1)
    return max(0, asked) if asked <= MAX_WAIT_SECONDS else None


def _asked_delay(headers: Mapping[str, str]) -> float | None:
    from email.utils import parsedate_to_datetime

    readings = (
        lambda: float(headers["retry-after-ms"]) / 1000,
        lambda: float(headers["retry-after"]),
        lambda: parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time(),
    )
    for read in readings:
        try:
            return read()
        except (KeyError, ValueError):
            continue
    return None


def error_body(error_type: str, message: str) -> bytes:
    """An error in a shape that clients of both protocols understand."""
    return json.dumps({"type": "error", "error": {"type": error_type, "message": message}}).encode()
