import json
import socket
import threading
import time
from contextlib import contextmanager
from dataclasses import replace

import httpx
import pytest
from slideproof.base.errors import InputError
from slideproof.harness.gateway import Gateway
from slideproof.harness.models import (
    FREE,
    Budget,
    Client,
    Cut,
    Endpoint,
    Hang,
    Message,
    ModelError,
    Price,
    Raw,
    Reply,
    ScriptedServer,
    Status,
    Usage,
    in_turn,
    serving,
)
from slideproof.harness.models.serving import LoopbackServer
from slideproof.validators.exchanges import read_exchanges

KEY = "made-up-key-0123456789"
HELLO = [Message("user", "hello")]
PATHS = {"chat": "/v1/chat/completions", "messages": "/v1/messages?beta=true"}
BODY = {"model": "scripted", "messages": [{"role": "user", "content": "hello"}], "stream": True}
both_wires = pytest.mark.parametrize("wire", PATHS)


@contextmanager
def relayed(*answers, wire="chat", change=None, **options):
    with (
        ScriptedServer(in_turn(*answers), key=KEY) as server,
        Gateway(replace(server.endpoint(wire=wire), **(change or {})), **options) as gateway,
    ):
        yield server, gateway


@contextmanager
def provider(handle):
    """A gateway before a provider that is written by hand."""
    server = LoopbackServer(handle)
    try:
        with Gateway(Endpoint("custom", f"http://127.0.0.1:{server.port}/api", "m", key=KEY, price=FREE)) as gateway:
            yield gateway
    finally:
        server.close()


def caller(gateway, **options):
    options = {"headers": {"authorization": f"Bearer {gateway.token}"}, **options}
    return httpx.Client(base_url=f"http://127.0.0.1:{gateway.port}", verify=False, **options)


def post(gateway, wire="chat", **options):
    with caller(gateway, **options) as http:
        return http.post(PATHS[wire], json=BODY)


@both_wires
def test_the_key_replaces_the_token_and_other_headers_pass(wire, tmp_path):
    name = {"chat": "authorization", "messages": "x-api-key"}[wire]
    with relayed(Reply("hi", usage=Usage(70, 5, 20)), wire=wire, run_dir=tmp_path) as (server, gateway):
        token = gateway.token if wire == "messages" else f"Bearer {gateway.token}"
        response = post(gateway, wire, headers={name: token, "user-agent": "kimi/2", "anthropic-beta": "x"})
        assert gateway.usage == Usage(70, 5, 20, cost=0, requests=1)
    [headers], [exchange] = server.headers, read_exchanges(tmp_path)
    assert (headers["user-agent"], headers["anthropic-beta"]) == ("kimi/2", "x")
    assert KEY in headers[name] and gateway.token not in str(headers)
    assert exchange.ok and exchange.reply_bytes == response.content and exchange.body == BODY
    kept = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert KEY.encode() not in kept and gateway.token.encode() not in kept


@pytest.mark.parametrize("headers", [{}, {"authorization": "Bearer other"}, {"x-api-key": KEY}])
def test_a_caller_without_the_token_is_refused(headers):
    with relayed("hi") as (server, gateway):
        assert post(gateway, headers=headers).status_code == 401
        assert not server.requests and gateway.stop is None


@pytest.mark.parametrize("call", ["GET /v1/files", "DELETE /v1/files/f", "POST /v1/fine_tuning/jobs", "GET /v1/key"])
def test_only_the_model_api_is_relayed(call):
    seen = []
    with provider(seen.append) as gateway, caller(gateway) as http:
        assert http.request(*call.split()).status_code == 404
    assert not seen


def test_a_redirect_is_neither_followed_nor_passed_on():
    with ScriptedServer(in_turn("elsewhere")) as other:
        moved = [("location", f"{other.base_url}/chat/completions")]
        with provider(lambda call: (call.read_body(), call.answer(307, b"", moved))) as gateway:
            assert post(gateway, follow_redirects=False).headers.get("location") is None
    assert not other.requests


def test_the_unix_socket_serves_too_and_is_removed(tmp_path_factory):
    path = tmp_path_factory.mktemp("s") / "g"
    with relayed("hi", socket_path=path) as (_, gateway):
        assert "hi" in post(gateway, transport=httpx.HTTPTransport(uds=str(path), verify=False)).text
    assert not path.exists()
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", gateway.port))


def test_events_arrive_before_the_stream_ends_and_a_split_key_is_scrubbed():
    first_seen = threading.Event()

    def handle(call):
        call.read_body()
        assert call.path == "/api/chat/completions"
        call.start_stream(200, [("content-type", "text/event-stream"), ("x-echo", KEY)])
        call.stream(b'data: {"choices": []}\n\ndata: {"error": {"message": "bad ' + KEY[:9].encode())
        call.stream(KEY[9:].encode() + b'"}}\n\n' if first_seen.wait(20) else b"", last=True)

    with provider(handle) as gateway, caller(gateway) as http:
        with http.stream("POST", PATHS["chat"], json=BODY) as response:
            pieces = response.iter_text()
            assert "choices" in next(pieces)
            first_seen.set()
            assert "bad [key withheld]" in "".join(pieces)
        assert KEY not in str(response.headers)
        assert gateway.provider_failed


def test_a_refused_key_stops_the_run_at_once_and_is_not_quoted():
    wrong = {"key": "wrong-key-0123456789", "key_variable": "KIMI_API_KEY"}
    with relayed("hi", change=wrong) as (_, gateway):
        response = post(gateway)
        assert gateway.stop
        assert post(gateway).json()["error"]["type"] == "key_refused"
    assert response.status_code == 401 and "wrong-key" not in response.text + str(gateway.stop)
    assert "KIMI_API_KEY" in str(gateway.stop) and gateway.provider_failed


@pytest.mark.parametrize("code", [429, 200])
def test_an_empty_account_stops_the_run(code):
    with relayed(Status(code, "pay up", "insufficient_quota")) as (server, gateway):
        post(gateway), post(gateway)
        assert gateway.stop.kind == "no_credit" and len(server.requests) == 1


@pytest.mark.parametrize("budget", [Budget(max_tokens=250), Budget(max_cost=0.25)])
def test_no_call_is_made_once_the_budget_is_spent(budget):
    reply, price = Reply("hi", usage=Usage(90, 10)), {"price": Price(1000, 1000)}
    with (
        relayed(reply, budget=budget, change=price) as (server, gateway),
        Client(gateway.endpoint) as client,
        pytest.raises(ModelError, match="Raise --max-") as caught,
    ):
        for _ in range(9):
            client.complete(HELLO)
    assert caught.value.kind == gateway.stop.kind == "budget_spent" and not gateway.provider_failed
    assert len(server.requests) == 3 and gateway.usage.cost == pytest.approx(0.3)


def test_a_budget_holds_when_the_provider_reports_no_usage():
    plain = Raw(json.dumps({"choices": [{"message": {"content": "word " * 100}}]}).encode())
    with relayed(plain, budget=Budget(max_tokens=100)) as (_, gateway):
        post(gateway)
        assert gateway.stop.kind == "budget_spent" and gateway.usage.estimated


def test_a_cost_cap_with_an_unknown_price_is_refused_before_anything_is_spent():
    with pytest.raises(InputError, match="price of scripted is unknown"):
        Gateway(Endpoint("custom", "http://127.0.0.1/v1", "scripted"), budget=Budget(max_cost=1))
    with relayed("hi", change={"price": None, "model": "gpt-4o"}, budget=Budget(max_cost=1)) as (server, gateway):
        assert post(gateway).status_code == 402  # the runtime asks for another model
        assert gateway.stop.kind == "price_unknown" and not server.requests


@both_wires
@pytest.mark.parametrize("fault", [Status(429), Status(500), Status(200), Cut(), Hang(0), Hang()], ids=repr)
def test_a_providers_failure_is_remembered_until_a_call_succeeds(wire, fault, tmp_path):
    timeout = 0.3 if fault == Hang() else 20
    with relayed(fault, "hi", wire=wire, run_dir=tmp_path, timeout=timeout) as (_, gateway):
        if isinstance(fault, Cut):
            with pytest.raises(httpx.RemoteProtocolError):
                post(gateway, wire)
        else:
            post(gateway, wire)
        assert gateway.provider_failed and gateway.stop is None
        post(gateway, wire)
        assert not gateway.provider_failed
    assert [exchange.ok for exchange in read_exchanges(tmp_path)] == [False, True]


def test_a_bad_request_is_not_the_providers_failure():
    with relayed(Status(400, "too long")) as (_, gateway):
        post(gateway)
        assert gateway.last_failure.kind == "bad_request" and not gateway.provider_failed


def test_closing_ends_a_hung_call_and_records_it(tmp_path):
    with relayed(Hang(), run_dir=tmp_path) as (server, gateway):
        with pytest.raises(httpx.ReadTimeout):
            post(gateway, timeout=0.3)
        while not server.requests:
            time.sleep(0.01)
    [exchange] = read_exchanges(tmp_path)
    assert gateway.silent_seconds > 0 and not gateway.provider_failed
    assert exchange.status == 0 and exchange.request.messages[0].text == "hello"


def test_a_login_passes_through_with_the_token_in_the_path(tmp_path):
    login = {"login": True, "key": ""}
    with relayed("hi", wire="messages", change=login, run_dir=tmp_path) as (server, gateway):
        assert post(gateway, "messages", headers={"authorization": f"Bearer {KEY}"}).status_code == 401
        for bearer, status in ((KEY, 200), ("expired-login-01234", 401)):
            headers = {"authorization": f"Bearer {bearer}"}
            response = httpx.post(gateway.base_url() + PATHS["messages"], json=BODY, headers=headers, verify=False)
            assert response.status_code == status and bearer not in response.text
        assert "Log in again" in str(gateway.stop)
    assert [exchange.path for exchange in read_exchanges(tmp_path)] == [PATHS["messages"]] * 2


def test_calls_at_once_are_all_metered_and_recorded(tmp_path):
    with relayed(Reply("hi", usage=Usage(3, 1)), run_dir=tmp_path) as (_, gateway), Client(gateway.endpoint) as client:
        threads = [threading.Thread(target=client.complete, args=([Message("user", str(n))],)) for n in range(24)]
        [thread.start() for thread in threads], [thread.join() for thread in threads]
        assert gateway.usage.tokens == 96
    assert {exchange.request.messages[0].text for exchange in read_exchanges(tmp_path)} == set(map(str, range(24)))


def test_a_request_that_is_malformed_or_too_large_goes_no_further(monkeypatch):
    monkeypatch.setattr(serving, "MAX_BODY_BYTES", 2**17)
    with relayed("hi") as (server, gateway), caller(gateway) as http:
        assert http.post(PATHS["chat"], content=b"{").status_code == 400
        assert http.post(PATHS["chat"], content=b" " * (2**17 + 1)).status_code == 413
        assert not server.requests
        assert http.post(PATHS["chat"], content=iter([b" ", json.dumps(BODY).encode()])).status_code == 200


def test_the_run_stops_when_its_record_cannot_be_written(tmp_path):
    with relayed("hi", run_dir=tmp_path) as (_, gateway):
        (tmp_path / "gateway/blobs").rmdir()
        post(gateway)
        assert gateway.stop.kind == "unrecorded"
