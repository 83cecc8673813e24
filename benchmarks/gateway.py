"""What the gateway adds to a request, with metering and recording on, and how its record grows."""

import json
import multiprocessing
import random
import statistics
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http.client import HTTPConnection
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from slideproof.base.wire import CODECS, EVENT_STREAM, Request
from slideproof.harness.gateway import Gateway
from slideproof.harness.models import FREE, Endpoint, Image, Message, Reply, Tool, ToolCall, Usage, cost_of
from slideproof.harness.models.serving import Call, LoopbackServer
from slideproof.validators.exchanges import read_exchanges
from timing import print_table, time_call

PAUSE = 0.01  # a real model takes seconds to answer, and a tool longer than this to run
CASES = [("chat", 12, 0), ("messages", 12, 0), ("chat", 120, 0), ("messages", 120, 0), ("chat", 120, 20)]


def conversation(wire: Any, turns: int, image_every: int) -> list[bytes]:
    """An agent's requests: 30 kB of prompt and tools, 4 kB more each turn, and now and then a 250 kB image."""
    chance, bodies = random.Random(0), []
    tools = [Tool(f"tool{number}", "It does a thing. " * 120, {}) for number in range(8)]
    messages = [Message("user", "Make a deck.")]
    for turn in range(1, turns + 1):
        request = Request(wire, "gpt-4o", "Follow the rules. " * 800, messages, tools)
        bodies.append(json.dumps(CODECS[wire].write_request(request) | {"stream": True}).encode())
        images = [Image(chance.randbytes(250_000))] if image_every and turn % image_every == 0 else []
        call = ToolCall(f"call{turn}", "tool0", json.dumps({"text": chance.randbytes(500).hex()}))
        result = Message("tool", chance.randbytes(1500).hex(), images, call_id=call.id)
        messages += [Message("assistant", calls=[call]), result]
    return bodies


def provider(pipe: Connection, wire: Any, pause: float) -> None:
    body = CODECS[wire].write_reply(Reply("word " * 200, usage=Usage(9000, 200)), "1")
    events = "".join(CODECS[wire].write_events(body)).encode()

    def answer(call: Call) -> None:
        call.read_body()
        time.sleep(pause)
        call.answer(200, events, [("content-type", EVENT_STREAM)])

    pipe.send(LoopbackServer(answer).port)
    pipe.recv()


def gateway(pipe: Connection, port: int, run: Path) -> None:
    endpoint = Endpoint("openai", f"http://127.0.0.1:{port}/v1", "gpt-4o", key="made-up-key")
    cost_of(endpoint, Usage(1, 1))  # in a run the prices load while the runtime starts
    with Gateway(endpoint, run) as opened:
        pipe.send((opened.port, opened.token))
        pipe.recv()


@contextmanager
def process(target: Any, *args: Any) -> Iterator[Any]:
    ours, theirs = multiprocessing.Pipe()
    child = multiprocessing.Process(target=target, args=(theirs, *args), daemon=True)
    child.start()
    yield ours.recv()
    ours.send(None)
    child.join()


def measure(wire: Any, bodies: list[bytes], pause: float, run: Path) -> list[float]:
    """Milliseconds added to each request: it is sent straight, then through the gateway."""

    def send(connection: HTTPConnection, body: bytes) -> float:
        time.sleep(PAUSE)
        start = time.perf_counter()
        connection.request("POST", f"/v1{CODECS[wire].PATH}", body, {"x-api-key": token})
        response = connection.getresponse()
        assert response.read() and response.status == 200
        return (time.perf_counter() - start) * 1000

    with process(provider, wire, pause) as port, process(gateway, port, run) as (gateway_port, token):
        straight, relayed = HTTPConnection("127.0.0.1", port), HTTPConnection("127.0.0.1", gateway_port)
        return [-send(straight, body) + send(relayed, body) for body in bodies]


def open_and_close() -> None:
    with tempfile.TemporaryDirectory() as run:
        endpoint = Endpoint("custom", "http://127.0.0.1/v1", "m", price=FREE)
        with Gateway(endpoint, Path(run), socket_path=Path(run, "socket")):
            pass


def main() -> None:
    rows = []
    for wire, turns, image_every in CASES:
        bodies = conversation(wire, turns, image_every)
        with tempfile.TemporaryDirectory() as folder:
            run = Path(folder, "paused")
            added, at_once = measure(wire, bodies, PAUSE, run), measure(wire, bodies, 0, Path(folder, "instant"))
            kept = sum(path.stat().st_size for path in run.rglob("*") if path.is_file())
            read = time_call(lambda run=run: [(each.request, each.reply) for each in read_exchanges(run) or ()], 3)
        times = [statistics.median(added), statistics.quantiles(added, n=10)[-1], statistics.median(at_once)]
        sizes = [len(bodies[-1]), sum(map(len, bodies)), kept]
        figures = [*(f"{ms:.1f}" for ms in times), *(f"{size / 1e6:.2f}" for size in sizes), f"{read * 1000:.0f}"]
        rows.append([wire, turns, turns // image_every if image_every else 0, *figures])
    added_columns = ["added ms, median", "90th percentile", "median, instant provider"]
    size_columns = ["last request MB", "sent MB", "record MB", "read back ms"]
    print_table("Gateway", ["protocol", "turns", "images", *added_columns, *size_columns], rows)
    print(f"\nOpening and closing a gateway takes {time_call(open_and_close, 21) * 1000:.1f} ms.")


if __name__ == "__main__":
    main()
