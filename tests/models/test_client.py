import json
import pickle
import socket
import subprocess
import sys
import time
from contextlib import closing
from dataclasses import dataclass, replace
from email.utils import formatdate

import pytest
from slideproof.base.wire import CODECS
from slideproof.harness.models import (
    FREE,
    PROVIDERS,
    Budget,
    Client,
    Cut,
    Endpoint,
    Hang,
    Image,
    Message,
    Meter,
    ModelError,
    Raw,
    Reply,
    ScriptedServer,
    Status,
    Tool,
    ToolCall,
    Usage,
    check_key,
    cost_of,
    in_turn,
    resolve,
)
from slideproof.harness.models.failures import classify, retry_delay
from slideproof.harness.models.serving import LoopbackServer

KEY = "made-up-key-0123456789"
HELLO = [Message("user", "hello")]
LOOK = Tool("look", "Look at a slide.", {"type": "object", "properties": {"slide": {"type": "integer"}}})
PICTURE = Image.of(b"\xff\xd8\xff a picture")
both_wires = pytest.mark.parametrize("wire", ["chat", "messages"])


@pytest.fixture
def waits(monkeypatch):
    waited = []
    monkeypatch.setattr(time, "sleep", waited.append)
    return waited


def raw(body):
    return Raw(json.dumps(body).encode())


@both_wires
def test_a_conversation_with_tools_and_images_arrives_whole(wire):
    asks = Reply("Looking.", (ToolCall.of("look", {"slide": 1}), ToolCall.of("look", {"slide": 2})))
    with ScriptedServer(in_turn(asks, "Fine 好"), key=KEY) as server, Client(server.endpoint(wire=wire)) as client:
        turns = [Message("system", "Be brief."), Message("user", "Check é", [PICTURE])]
        first = client.complete(turns, [LOOK], max_tokens=50)
        one, two = first.calls
        turns += [first.message, Message("tool", "1", [PICTURE], call_id=one.id), Message("tool", "2", call_id=two.id)]
        second = client.complete(turns, [LOOK])
    assert (first.stop, two.input, second.stop, second.text) == ("tools", {"slide": 2}, "end", "Fine 好")
    request = server.requests[1]
    assert (request.system, request.tools, request.images) == ("Be brief.", (LOOK,), [PICTURE, PICTURE])
    assert [turn.role for turn in request.messages][:4] == ["user", "assistant", "tool", "tool"]
    assert request.result(two.id).text == "2" and server.requests[0].max_tokens == 50
    assert client.usage == first.usage + second.usage and client.usage.requests == 2


@both_wires
@pytest.mark.parametrize(
    "fault", [Status(408), Status(429), Status(529), Status(200), Cut(), Hang(0), Raw(b"<html>"), raw({})], ids=repr
)
def test_a_passing_failure_is_retried(wire, fault, waits):
    with ScriptedServer(in_turn(fault, fault, "hi")) as server, Client(server.endpoint(wire=wire)) as client:
        assert client.complete(HELLO).text == "hi"
    assert len(waits) == 2 and 0.3 < waits[0] < waits[1] <= 1


@pytest.mark.parametrize(
    ("fault", "kind", "calls"),
    [
        (Status(500), "unavailable", 3),
        (Status(429, retry_after=3600), "rate_limited", 1),
        (Status(429, error_type="insufficient_quota"), "no_credit", 1),
        (Status(429, error_type="exceeded_current_quota_error"), "no_credit", 1),
        (Status(400, "Your credit balance is too low"), "no_credit", 1),
        (Status(403, "You've reached your usage limit"), "no_credit", 1),
        (Status(402), "no_credit", 1),
        (Status(402, retry_after=1), "rate_limited", 3),
        (raw({"error": {"code": 402, "message": "x"}}), "no_credit", 1),
        (Status(401, f"Incorrect key {KEY}\x1b[2J"), "key_refused", 1),
        (Raw(b'[{"error": {"message": "API key not valid."}}]', status=400), "key_refused", 1),
        (Status(404), "not_found", 1),
        (Status(400), "bad_request", 1),
    ],
)
def test_a_failure_is_named_and_retried_only_if_that_can_help(fault, kind, calls, waits):
    with (
        ScriptedServer(in_turn(fault), key=KEY) as server,
        Client(server.endpoint(), retries=2) as client,
        pytest.raises(ModelError) as caught,
    ):
        client.complete(HELLO)
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.kind, len(server.requests)) == (kind, calls)
    assert KEY not in str(error) and str(error).isprintable()


def test_the_providers_advice_on_retrying_is_followed():
    endpoint = Endpoint("custom", "http://127.0.0.1/v1", "m")
    busy, bad = classify(endpoint, 429, b"", {}), classify(endpoint, 400, b"", {})
    assert retry_delay(busy, {"retry-after-ms": "1500", "retry-after": "9"}, 0) == 1.5
    assert retry_delay(busy, {"retry-after": "9"}, 0) == 9
    assert 30 < retry_delay(busy, {"retry-after": formatdate(time.time() + 60, usegmt=True)}, 0) <= 60
    assert retry_delay(busy, {"retry-after": "soon"}, 9) <= 8
    assert retry_delay(busy, {"x-should-retry": "false"}, 0) is None
    assert retry_delay(bad, {"x-should-retry": "true"}, 0) is not None


def test_json_is_asked_for_again_with_the_reason():
    @dataclass
    class Score:
        score: int

    answers = in_turn("", '{"score": "high"}', 'Sure:\n```json\n{"score": 4}\n```', "no")
    with ScriptedServer(answers) as server, Client(server.endpoint()) as client:
        assert client.ask_json(HELLO, Score) == Score(4)
        assert "$.score" in server.requests[2].messages[-1].text
        with pytest.raises(ModelError, match="no usable JSON in 3 replies"):
            client.ask_json(HELLO, Score)


def test_broken_arguments_reach_the_caller_but_do_not_go_back_to_the_provider():
    broken = Reply(calls=[ToolCall("a", "look", '{"slide": ')])
    with ScriptedServer(in_turn(broken, "ok")) as server, Client(server.endpoint()) as client:
        reply = client.complete(HELLO, [LOOK])
        client.complete([*HELLO, reply.message, Message("tool", "bad", call_id="a")], [LOOK])
    with pytest.raises(ValueError, match="not valid JSON"):
        _ = reply.calls[0].input
    assert server.requests[1].messages[1].calls[0].arguments == "{}"


def test_clients_that_share_a_meter_share_its_budget():
    meter = Meter(Budget(max_tokens=10))
    with ScriptedServer(in_turn("hi"), count=lambda *_: Usage(9, 1)) as server:
        with Client(server.endpoint(), meter=meter) as client:
            client.complete(HELLO)
        with Client(server.endpoint(), meter=meter) as client, pytest.raises(ModelError, match="--max-tokens"):
            client.complete(HELLO)


def test_a_price_is_known_or_unknown_and_never_zero_by_default():
    keys = dict.fromkeys(["OPENAI_API_KEY", "KIMI_API_KEY", "MOONSHOT_API_KEY"], KEY)
    gpt, million = resolve("gpt-4o", env=keys), Usage(1_000_000)
    assert 0 < cost_of(gpt, replace(million, cache_read_tokens=500_000)) < cost_of(gpt, million) == 2.5
    assert cost_of(gpt, Usage(5, cost=0.25)) == 0.25
    assert cost_of(resolve("kimi-code/k3", "moonshot", env=keys), million) > 0
    assert cost_of(resolve("kimi-code/k3", env=keys), million) is None
    assert cost_of(resolve("smollm2", base_url="http://localhost:8080/v1", env={}), million) is None
    assert (Usage() + Usage(1, cost=2.0)).cost == 2 and (Usage(1) + Usage(1, cost=2.0)).cost is None


def test_the_key_check_uses_no_tokens_and_names_the_variable():
    with ScriptedServer(in_turn("hi"), key=KEY) as server:
        assert check_key(server.endpoint()) == server.endpoint()
        with pytest.raises(ModelError, match="refused the key.*OPENAI_API_KEY") as caught:
            check_key(resolve("m", base_url=server.base_url, env={"OPENAI_API_KEY": "wrong-key-01234"}))
    assert not server.requests and "wrong-key" not in str(caught.value)


def test_the_key_check_reports_a_server_that_is_not_there():
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        with pytest.raises(ModelError, match="reachable"):
            check_key(Endpoint("custom", f"http://127.0.0.1:{unheard.getsockname()[1]}/v1", "m"))


def test_the_key_check_finds_where_a_kimi_key_was_issued(monkeypatch):
    with ScriptedServer(in_turn(""), key="other") as plan, ScriptedServer(in_turn(""), key=KEY) as platform:
        for name, urls in (("kimi-code", (plan.base_url,)), ("moonshot", (plan.base_url, platform.base_url))):
            monkeypatch.setitem(PROVIDERS, name, replace(PROVIDERS[name], urls=urls))
        found = check_key(Endpoint("kimi-code", plan.base_url, "k3", key=KEY))
    assert (found.provider, found.base_url, found.model) == ("moonshot", platform.base_url, "kimi-k3")


def test_a_script_that_fails_is_not_hidden():
    with (
        pytest.raises(ZeroDivisionError),
        ScriptedServer(lambda _: 1 / 0) as server,
        Client(server.endpoint()) as client,
    ):
        client.complete(HELLO)


def test_importing_the_gateway_loads_no_heavy_library():
    code = "import sys, slideproof.harness.gateway; print({'httpx', 'genai_prices', 'pymupdf'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"


def test_a_model_that_refuses_tools_with_reasoning_is_asked_without_reasoning():
    efforts = []

    def openai(call):
        body = json.loads(call.read_body())
        efforts.append(body.get("reasoning_effort"))
        if "tools" in body and efforts[-1] != "none":
            refusal = {"message": "Function tools with reasoning_effort are not supported for gpt-9 here."}
            return call.answer(400, json.dumps({"error": refusal}).encode())
        return call.answer(200, json.dumps(CODECS["chat"].write_reply(Reply("Hi."), "1")).encode())

    turns, tools = [Message("user", "Go.")], [Tool("look", "Looks.", {})]
    with (
        closing(LoopbackServer(openai)) as server,
        Client(Endpoint("openai", f"http://127.0.0.1:{server.port}/v1", "gpt-9", price=FREE)) as client,
    ):
        assert [client.complete(turns, offered).text for offered in (tools, tools, ())] == ["Hi."] * 3
    assert efforts == [None, "none", "none", None]


@pytest.mark.parametrize(
    ("status", "words"),
    [
        (500, "image input is not supported - hint: you may need to provide the mmproj"),
        (404, "No endpoints found that support image input"),
        (400, "Invalid content type. image_url is only supported by certain models."),
        (400, "some/model is not a multimodal model"),
    ],
)
def test_a_refusal_of_images_is_named_and_not_retried(status, words):
    with ScriptedServer(lambda _: Status(status, words)) as server, Client(server.endpoint()) as client:
        with pytest.raises(ModelError, match="takes no images") as refusal:
            client.complete([Message("user", "Look.")])
        assert (len(server.requests), refusal.value.providers_fault) == (1, False)
