import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from slideproof.base.wire.recovery import recover
from slideproof.harness.models import Reply, Request, Tool, ToolCall, extract_json

REQUEST = Request("chat", "m", tools=[Tool("read_skill", "", {})])
CALL = '{"name": "read_skill", "arguments": {"name": "deck"}}'
values = st.recursive(st.none() | st.integers() | st.text(), lambda inner: st.lists(inner, max_size=3), max_leaves=5)


@pytest.mark.parametrize(
    "text",
    [
        CALL,
        f"<tool_call>[{CALL}]</tool_call>",
        f"<tool_call>\n{CALL}",
        f"```json\n{CALL}\n```",
        f'{{"tool_calls": [{{"type": "function", "function": {CALL}}}]}}',
        "{'name': 'read_skill', 'parameters': {'name': 'deck'}}",
        '{"name": "read_skill", "arguments": "{\\"name\\": \\"deck\\"}",}',
        '{"tool": "read_skill", "name": "deck"}',
        'read_skill({"name": "deck"})',
        '<function=read_skill>{"name": "deck"}</function>',
        f'<think>Not {{"name": "read_skill"}}</think>{CALL}',
    ],
)
def test_a_call_written_as_text_is_recovered(text):
    reply = recover(Reply(text), REQUEST)
    assert [(call.name, call.input) for call in reply.calls] == [("read_skill", {"name": "deck"})]
    assert reply.recovered and reply.stop == "tools" and reply.calls[0].id and not reply.text


@pytest.mark.parametrize(
    "text",
    [
        "I used read_skill (twice), see [1].",
        CALL.replace("read_skill", "delete_all"),
        CALL[:-1],
        'Done. I began with `read_skill({"name": "deck"})`, then built the deck.',
        f"The first call was {CALL}.",
        '{"name": "read_skill", "description": "Reads.", "parameters": {"type": "object"}}',
    ],
)
def test_other_text_stays_text(text):
    assert recover(Reply(text), REQUEST) == Reply(text)


@pytest.mark.parametrize("arguments", ['```json\n{"a": 1}\n```', '"{\\"a\\": 1}"', '{"a": 1,}', '{"a": 1}}'])
def test_arguments_are_repaired_and_ids_made_distinct(arguments):
    calls = recover(Reply(calls=[ToolCall("same", "read_skill", arguments)] * 2), REQUEST).calls
    assert calls[0].input == {"a": 1} and calls[0].id != calls[1].id


@given(
    st.dictionaries(st.text(), values, min_size=1), st.sampled_from(["%s", "In [0, 1) it's:\n```json\n%s\n```\n[1]"])
)
def test_json_comes_out_of_prose_unchanged(value, wrapping):
    assert extract_json(wrapping % json.dumps(value, ensure_ascii=False)) == value


def test_an_empty_list_is_an_answer():
    assert extract_json("```json\n[]\n```") == []


@pytest.mark.parametrize("text", ['{"issues": [{"slide": 1}, {"sli', "[" * 100_000, '{"a": "' + '\\"' * 100_000])
def test_a_value_that_was_cut_off_is_not_taken_for_its_parts(text):
    with pytest.raises(ValueError, match="no complete JSON"):
        extract_json(text)


@given(st.lists(st.sampled_from([*"{}[]:,\"'\\ 1", '"name"', '"read_skill"', '"arguments"', CALL])).map("".join))
def test_no_reply_breaks_recovery(text):
    reply = recover(Reply(text), REQUEST)
    assert {call.name for call in reply.calls} <= {"read_skill"}
    with suppress(ValueError):
        assert isinstance(extract_json(text), dict | list)
