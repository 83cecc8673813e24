"""Run the real runtime again against a run's recorded replies, and find the first point where it differs."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import zip_longest
from pathlib import Path

from msgspec import structs

from ..base.errors import InputError
from ..base.files import inside, read_json, read_text, sha256_file
from ..base.wire import Message, Request
from ..validators.catalog import OFFICIAL, parse_protocol, shipped_protocol
from ..validators.exchanges import Exchange, read_exchanges
from ..validators.kept import kept_files
from ..validators.protocol import Protocol
from ..validators.record import PROTOCOL_FILE, RECEIPT_FILE, RUN_FILE, Receipt, RunRecord, read_record, read_struct
from .models import Endpoint
from .models.failures import classify
from .models.prompted import RESULT_TAG
from .models.scripted import Answer, Raw, Script, Status
from .options import ModelOptions, Recording, RunLimits, RunOptions, Task
from .progress import Watch
from .records import INPUTS_FOLDER
from .run import RunResult, run_agent

_CLOCK = re.compile(r"\AWall time: .*\n?")  # how Kimi Code starts the result of a command
_CALLERS_CHOICE = ("output", "skill", "official_repo", "sandbox", "sign", "report")


@dataclass(frozen=True)
class Difference:
    where: str
    original: str
    replay: str


@dataclass(frozen=True)
class Replayed:
    run: RunResult
    difference: Difference | None
    """The first one: in the tools' results in order, then in how the run ended, then in its files."""
    deck_identical: bool | None
    """None if neither run made a deck."""
    changed_skill_files: list[str]


def replay_run(original: Path, options: RunOptions | None = None, watch: Watch = lambda _: None) -> Replayed:
    """Replay a run into a new one, with no key and at no cost.

    Of `options`, only these count: output, skill, official_repo, sandbox, sign and report. The record's commands
    are really run, so the network stays closed whatever the original had.
    """
    options = options or RunOptions()
    exchanges = read_exchanges(original) if (original / RUN_FILE).is_file() else None
    if not (replies := [exchange for exchange in exchanges or () if _is_answer(exchange)]):
        raise InputError(
            f"{original} holds no recorded replies. Only a slideproof run that reached its model has them."
        )
    record, protocol = read_record(original), _protocol(original)
    paper = inside(original / "workspace", record.paper.file) if record.paper else None
    if record.paper and not (paper and paper.is_file() and sha256_file(paper) == record.paper.sha256):
        raise InputError(f"{paper} is missing, or is no longer the paper that the run started with")
    inputs = kept_files(original / INPUTS_FOLDER) if (original / INPUTS_FOLDER).is_dir() else {}
    tools, turns = record.options.get("tools"), record.options.get("max_turns")
    outputs = tuple(record.options.get("outputs", ()))
    again = RunOptions(
        **{name: getattr(options, name) for name in _CALLERS_CHOICE},
        runtime=record.runtime,
        paper=paper,
        protocol=protocol,
        model=ModelOptions(record.model, recording=Recording(replies[0].wire or "chat", _player(replies, record))),
        limits=RunLimits(max_turns=turns),
        task=Task(read_text(original / "prompt.txt"), inputs, None if tools is None else tuple(tools), outputs),
    )
    result = run_agent(again, watch)
    before, after = (read_struct(run / RECEIPT_FILE, Receipt).files or {} for run in (original, result.folder))
    decks = {_file_hashes(run).get(protocol.fill("$deck")) for run in (original, result.folder)}
    return Replayed(
        result,
        next(_differences(original, result.folder), None),
        None if decks == {None} else len(decks) == 1,
        sorted(name for name in before | after if before.get(name) != after.get(name)),
    )


def _protocol(run: Path) -> Protocol:
    """The protocol as run. A skill is fetched only from where a shipped protocol says, never where a run does."""
    protocol, official = parse_protocol(read_json(run / PROTOCOL_FILE)), shipped_protocol(OFFICIAL).skill
    if protocol.skill and official and protocol.skill.tree != official.tree:
        return structs.replace(protocol, skill=structs.replace(protocol.skill, repository=None))
    return structs.replace(protocol, skill=protocol.skill and official)


def _is_answer(exchange: Exchange) -> bool:
    """A fault that the runtime simply retried is left out, and with it the wait."""
    if exchange.kind != "model" or exchange.ok or exchange.status < 400:
        return exchange.kind == "model" and exchange.ok
    return not classify(Endpoint("custom", "", ""), exchange.status, exchange.reply_bytes, {}).passing


def _player(replies: list[Exchange], record: RunRecord) -> Callable[[str, list[str]], Script]:
    def player(workspace: str, skill_dirs: list[str]) -> Script:
        places = zip([*record.skill_dirs[:1], record.workspace], [*skill_dirs[:1], workspace], strict=False)
        moved = [
            (json.dumps(old, ensure_ascii=False)[1:-1], json.dumps(new)[1:-1]) for old, new in places if old != new
        ]
        waiting = iter(replies)

        def play(_: Request) -> Answer:
            if not (exchange := next(waiting, None)):
                return Status(400, "the record holds no more replies", "invalid_request_error")
            reply = exchange.repaired_reply if record.runtime == "builtin" else exchange.reply
            if not (reply and any(old in _unescaped(call.arguments) for call in reply.calls for old, _ in moved)):
                return Raw(exchange.reply_bytes, exchange.content_type, exchange.status)
            calls = [replace(call, arguments=_swap(_unescaped(call.arguments), moved)) for call in reply.calls]
            return replace(reply, calls=tuple(calls))

        return play

    return player


def _unescaped(arguments: str) -> str:
    try:
        return json.dumps(json.loads(arguments), ensure_ascii=False)
    except ValueError:
        return arguments


def _swap(text: str, pairs: list[tuple[str, str]]) -> str:
    for old, new in pairs:
        text = text.replace(old, new)
    return text


def _differences(original: Path, replay: Path) -> Iterator[Difference]:
    pairs = zip_longest(_results(original), _results(replay), fillvalue=("", "(it never came)"))
    for number, ((tool, before), (other_tool, after)) in enumerate(pairs, 1):
        if before != after:
            lines = zip_longest(before.split("\n"), after.split("\n"), fillvalue="(no such line)")
            line, (old, new) = next((line, pair) for line, pair in enumerate(lines, 1) if pair[0] != pair[1])
            yield Difference(
                f"tool call {number} ({tool or other_tool}), line {line} of its result", old[:300], new[:300]
            )
    if (before := read_record(original).stop) != (after := read_record(replay).stop):
        yield Difference("how the run ended", before, after)
    old_files, new_files = _file_hashes(original), _file_hashes(replay)
    for name in sorted(old_files | new_files):
        if old_files.get(name) != new_files.get(name):
            yield Difference(f"workspace/{name}", old_files.get(name, "missing"), new_files.get(name, "missing"))


def _results(run: Path) -> list[tuple[str, str]]:
    """Each call's tool, and its result as the model was sent it, with the run's own folders made anonymous."""
    record = read_record(run)
    places = [*((folder, "SKILL") for folder in record.skill_dirs[:1]), (record.workspace, "WORKSPACE")]
    tools: dict[str, str] = {}
    results: dict[str, Message] = {}
    for exchange in filter(_is_answer, read_exchanges(run) or ()):
        latest = None
        for place, message in enumerate(exchange.request.messages if exchange.request else ()):
            if message.role == "user" and message.text.startswith(RESULT_TAG):  # a small model's, in words
                message = replace(message, role="tool", call_id=str(place))
                tools[message.call_id] = "in words"
            tools |= {call.id: call.name for call in message.calls}
            if message.role == "tool":
                latest = None if message.call_id in results else message.call_id
                results.setdefault(message.call_id, message)
            elif latest and message.images:  # the chat wire sends a result's images just after it
                results[latest] = replace(results[latest], images=message.images)
    return [
        (
            tool,
            "\n".join(
                [_swap(_CLOCK.sub("", result.text), places), *(f"image {image.sha256}" for image in result.images)]
            ),
        )
        for call, tool in tools.items()
        if (result := results.get(call))
    ]


def _file_hashes(run: Path) -> dict[str, str]:
    workspace = run / "workspace"
    return {name: sha256_file(path) for name, path in kept_files(workspace).items()} if workspace.is_dir() else {}
