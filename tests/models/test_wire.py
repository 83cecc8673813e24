import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from slideproof.base.wire import (
    CODECS,
    EVENT_STREAM,
    Message,
    Reply,
    Request,
    ToolCall,
    Usage,
    WireError,
    read_reply,
    read_request,
    read_upload,
)

wires = st.sampled_from(["chat", "messages"])
calls = st.builds(ToolCall, st.just("id"), st.just("f"), st.dictionaries(st.just("a"), st.integers()).map(json.dumps))


def stream(*events):
    return "".join(f"data: {json.dumps(event)}\r\n\r\n" for event in events).encode()


def plain(wire, body):
    return read_reply(wire, json.dumps(body).encode(), "application/json")


def echoed(wire, reply):
    return CODECS[wire].write_request(Request(wire, "m", messages=[Message("user", "hi"), reply.message]))["messages"][
        1
    ]


@given(wires, st.text().filter(str.strip), st.lists(calls, max_size=3), st.text(), st.data())
def test_a_reply_reads_back_streamed_or_not_and_a_cut_is_noticed(wire, text, calls, reasoning, data):
    body = CODECS[wire].write_reply(Reply(text, calls, Usage(9, 4, 3, 2), reasoning=reasoning), "1")
    events = "".join(CODECS[wire].write_events(body)).encode()
    for reply in (plain(wire, body), read_reply(wire, events, EVENT_STREAM)):
        assert (reply.text, list(reply.calls), reply.reasoning) == (text, calls, reasoning)
        assert reply.usage == Usage(9, 4, 3, 2) and reply.complete
    end = events.rindex(b"message_stop" if wire == "messages" else b'"finish_reason": "')
    assert not read_reply(wire, events[: data.draw(st.integers(0, end))], EVENT_STREAM).complete


def test_fragments_of_calls_are_joined_and_kimis_usage_is_found():
    def piece(index, **function):
        return {"choices": [{"delta": {"tool_calls": [{"index": index, "function": function}]}}]}

    end = {"choices": [{"finish_reason": "tool_calls", "usage": {"prompt_tokens": 9, "cached_tokens": 4}}]}
    events = stream(piece(0, name="a", arguments='{"x"'), piece(1, name="b"), piece(0, arguments=": 1}"), end)
    reply = read_reply("chat", b": keep-alive\n\n" + events, EVENT_STREAM)
    assert [(call.name, call.input) for call in reply.calls] == [("a", {"x": 1}), ("b", {})]
    assert reply.usage == Usage(9, 0, 4)


def test_thinking_that_only_the_total_shows_counts_as_output():
    usage = {"prompt_tokens": 1469, "completion_tokens": 744, "total_tokens": 2496, "prompt_tokens_details": None}
    reply = plain("chat", {"choices": [{"message": {"content": None}, "finish_reason": "length"}], "usage": usage})
    assert reply.usage == Usage(1469, 1027) and reply.stop == "length"


def test_reasoning_goes_back_as_it_came():
    call = {"id": "1", "type": "function", "function": {"name": "f", "arguments": "{}"}, "extra_content": {"g": "s"}}
    turn = {
        "role": "assistant",
        "content": None,
        "reasoning_content": "hm",
        "reasoning_details": [1],
        "tool_calls": [call],
    }
    assert echoed("chat", plain("chat", {"choices": [{"message": turn}]})) == turn
    blocks = [{"type": "thinking", "thinking": "hm", "signature": "s"}, {"type": "text", "text": "yes"}]
    assert echoed("messages", plain("messages", {"content": blocks}))["content"] == blocks


def test_content_of_an_unknown_kind_is_not_hidden():
    turn = {"role": "user", "content": [{"type": "document", "source": {"data": "the whole skill"}}]}
    assert "the whole skill" in read_request("messages", {"messages": [turn]}).text


@given(st.binary())
def test_an_upload_keeps_its_bytes(data):
    form = b'--B7\r\nContent-Disposition: form-data; name="file"; filename="a"\r\n\r\n%s\r\n--B7--\r\n' % data
    assert read_upload(form, "multipart/form-data; boundary=B7").data == data


NAMES = ["choices", "message", "content", "messages", "role", "usage", "tool_calls", "type", "delta", "tools"]
junk = st.recursive(
    st.none() | st.floats() | st.sampled_from(NAMES),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(NAMES), inner, max_size=3),
)


@given(wires, junk)
def test_any_json_is_read_or_refused_as_malformed(wire, body):
    with suppress(WireError):
        assert isinstance(plain(wire, body).text, str)
    with suppress(WireError):
        assert isinstance(read_reply(wire, stream(body), EVENT_STREAM).text, str)
    with suppress(WireError):
        assert isinstance(read_request(wire, body).text, str)


def test_a_page_in_place_of_a_reply_is_malformed():
    with pytest.raises(WireError):
        read_reply("chat", b"<html>", "text/html")
