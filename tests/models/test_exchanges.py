import json
import os
from contextlib import closing

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from slideproof.base.wire import CODECS, read_request
from slideproof.harness.gateway import Gateway
from slideproof.harness.gateway.recorder import Recorder, split_request
from slideproof.harness.models import (
    FREE,
    Client,
    Endpoint,
    Image,
    Message,
    Reply,
    ScriptedServer,
    Tool,
    ToolCall,
    Usage,
    in_turn,
)
from slideproof.harness.models.serving import LoopbackServer
from slideproof.validators import exchanges as record
from slideproof.validators.exchanges import BLOBS, LOG, RecordError, read_exchanges

PICTURE = Image.of(b"\x89PNG\r\n" + bytes(range(256)) * 200)
OUTCOME = {"method": "POST", "path": "/v1/messages", "started": 0, "seconds": 0, "status": 200, "complete": True}


def write(run, conversations):
    recorder = Recorder(run)
    bodies = [{"model": "m", "messages": [{"role": "user", "content": t} for t in texts]} for texts in conversations]
    for body in bodies:
        stored = recorder.store_request(split_request(json.dumps(body).encode()))
        recorder.write(b'{"content": []}', content_type="application/json", **OUTCOME, **stored)
    return bodies


def size(run):
    return sum(path.stat().st_size for path in run.rglob("*") if path.is_file())


@pytest.mark.parametrize("wire", ["chat", "messages"])
def test_the_reader_gives_what_was_sent_and_said_and_an_image_is_kept_once(wire, tmp_path):
    turns, tools = [Message("system", "Rules."), Message("user", "Go.")], [Tool("look", "Looks.", {})]
    with (
        ScriptedServer(in_turn(Reply(calls=[ToolCall.of("look", {"n": 1})]))) as server,
        Gateway(server.endpoint(wire=wire), tmp_path) as gateway,
        Client(gateway.endpoint) as client,
    ):
        for _ in range(6):
            reply = client.complete(turns, tools)
            turns += [reply.message, Message("tool", "Here.", [PICTURE], call_id=reply.calls[0].id)]
    exchanges = read_exchanges(tmp_path)
    assert [exchange.request.text for exchange in exchanges] == [request.text for request in server.requests]
    assert exchanges[-1].request.images == [PICTURE] * 5 and exchanges[-1].reply.calls == reply.calls
    assert json.dumps(exchanges[-1].body).count("iVBORw0K") == 5
    assert size(tmp_path) < 1.3 * len(PICTURE.data)


def test_an_upload_stands_in_for_the_address_that_names_it(tmp_path):
    with (
        ScriptedServer(in_turn("seen")) as server,
        Gateway(server.endpoint(), tmp_path) as gateway,
        httpx.Client(base_url=gateway.base_url(), headers={"x-api-key": gateway.token}) as http,
    ):
        name = http.post("/files", data={"purpose": "image"}, files={"file": PICTURE.data}).json()["id"]
        parts = [{"type": "image_url", "image_url": {"url": f"ms://{each}"}} for each in (name, "unknown")]
        http.post("/chat/completions", json={"messages": [{"role": "user", "content": parts}]})
    upload, call = read_exchanges(tmp_path)
    assert upload.upload == PICTURE
    assert call.request.images == server.requests[0].images == [PICTURE, Image(b"", url="ms://unknown")]


@pytest.mark.parametrize(
    "conversations",
    [
        lambda turns: [turns],
        lambda turns: [[*turns[:-1], f"{turns[-1]}, marked for the cache"]],
        lambda turns: [[f"the time is {len(turns)}", *turns]],
        lambda turns: [turns, [f"subagent {turn}" for turn in turns], [f"a title for {len(turns)}"]],
    ],
    ids=["growing", "end changes", "start changes", "interleaved"],
)
def test_the_record_grows_with_the_conversation_and_not_its_square(conversations, tmp_path):
    for count in (50, 200):
        steps = [[f"turn {n:03}" for n in range(length)] for length in range(1, count + 1)]
        write(tmp_path / str(count), [each for turns in steps for each in conversations(turns)])
    assert size(tmp_path / "200") < 4.2 * size(tmp_path / "50")


@given(st.lists(st.lists(st.sampled_from(["a", "b", "c", "é", "\ud83d", "base64"]), max_size=6), max_size=12))
def test_any_sequence_of_requests_is_rebuilt(tmp_path_factory, conversations):
    run = tmp_path_factory.mktemp("run")
    bodies = write(run, conversations)
    assert [exchange.body for exchange in read_exchanges(run)] == bodies


def test_no_record_is_none_and_a_line_that_a_kill_cut_short_is_left_out(tmp_path):
    assert read_exchanges(tmp_path) is None
    write(tmp_path, [["a"], ["a", "b"]])
    (tmp_path / LOG).write_bytes((tmp_path / LOG).read_bytes()[:-20])
    assert len(read_exchanges(tmp_path)) == 1


def read_all(run):
    return [(exchange.request, exchange.reply) for exchange in read_exchanges(run)]


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"format": 2}, "format"),
        ({"path": "/v1/other"}, "not a valid exchange"),
        ({"base": 2}, "earlier line"),
        ({"messages": [[0, 9]]}, "outside its base"),
        ({"messages": ["../../notes.txt"]}, "other than a hash"),
        ({"reply": "0" * 64}, "missing"),
    ],
)
def test_a_damaged_line_is_refused(change, reason, tmp_path):
    write(tmp_path, [["a"], ["a", "b"]])
    first, second = (tmp_path / LOG).read_text().splitlines()
    (tmp_path / LOG).write_text(f"{first}\n{json.dumps(json.loads(second) | change)}\n")
    with pytest.raises(RecordError, match=reason):
        read_all(tmp_path)


@pytest.mark.parametrize(
    ("damage", "reason"),
    [
        (lambda blob, moved: blob.write_text("{}"), "match its hash"),
        (lambda blob, moved: blob.symlink_to(moved), "plain file"),
        (lambda blob, moved: os.mkfifo(blob), "plain file"),
    ],
)
def test_a_blob_must_be_a_plain_file_with_its_hash(damage, reason, tmp_path):
    write(tmp_path / "run", [["a"]])
    blob = min((tmp_path / "run" / BLOBS).iterdir())
    damage(blob, blob.rename(tmp_path / "moved"))
    with pytest.raises(RecordError, match=reason):
        read_all(tmp_path / "run")


@pytest.mark.parametrize("limit", ["MAX_EXCHANGES", "MAX_FILE_BYTES", "MAX_TOTAL_BYTES", "MAX_MESSAGES_SENT"])
def test_each_limit_holds(limit, tmp_path, monkeypatch):
    write(tmp_path, [["a"], ["a", "b"], ["c"]])
    monkeypatch.setattr(record, limit, 2)
    with pytest.raises(RecordError, match="limit"):
        read_all(tmp_path)


def test_tools_that_llama_cpp_drops_move_into_the_prompt_and_the_record_shows_the_calls(tmp_path):
    def llama(call):
        system = read_request("chat", json.loads(call.read_body())).system
        text = '<tool_call>[{"name": "look", "arguments": {}}]</tool_call>' if "- look()" in system else "How?"
        body = CODECS["chat"].write_reply(Reply(text, usage=Usage(len(system) // 4 + 9, 9)), "1")
        call.answer(200, json.dumps(body | {"timings": {}}).encode())

    turns, tools = [Message("user", "Go.")], [Tool("look", "Looks at a slide. " * 9, {})]
    with (
        closing(LoopbackServer(llama)) as server,
        Gateway(Endpoint("custom", f"http://127.0.0.1:{server.port}/v1", "m", price=FREE), tmp_path) as gateway,
        Client(gateway.endpoint) as client,
    ):
        first = client.complete(turns, tools)
        second = client.complete([*turns, first.message, Message("tool", "Red.", call_id=first.calls[0].id)], tools)
    exchanges = read_exchanges(tmp_path)
    assert [exchange.repaired_reply.calls for exchange in exchanges] == [(), first.calls, second.calls]
    assert first.calls != second.calls and "<tool_response>\nRed." in exchanges[-1].request.text
