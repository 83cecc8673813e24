"""The real programs, through the gateway, against the scripted model."""

import io
import os
import subprocess
from dataclasses import replace

import PIL.Image
import pytest
from slideproof.base.programs import installed
from slideproof.harness.gateway import Gateway
from slideproof.harness.models import Cut, Reply, ScriptedServer, Status, ToolCall, in_turn
from slideproof.harness.runtimes import RUNTIMES
from slideproof.harness.runtimes.interface import Session
from slideproof.validators.exchanges import read_exchanges

KEY = "made-up-key-0123456789"
LOOKS = {"kimi": ("ReadMediaFile", "path"), "claude": ("Read", "file_path")}


@pytest.mark.parametrize(
    ("name", "wire", "login"),
    [("kimi", "chat", ""), ("kimi", "messages", ""), ("claude", "messages", ""), ("claude", "messages", KEY)],
)
def test_a_real_runtime_survives_faults_and_its_image_is_in_the_record(name, wire, login, tmp_path):
    folder = installed(name) or pytest.skip(f"{name} is not installed")
    workspace, home, picture = tmp_path / "workspace", tmp_path / "home", io.BytesIO()
    (workspace / "kimi-skills").mkdir(parents=True), home.mkdir()
    PIL.Image.new("RGB", (64, 36), "red").save(picture, "PNG")
    (workspace / "slide.png").write_bytes(picture.getvalue())
    tool, argument = LOOKS[name]
    look = Reply("Looking.", [ToolCall.of(tool, {argument: str(workspace / "slide.png")})], reasoning="Hm.")
    with ScriptedServer(in_turn(Status(529), look, Cut(), "All done."), key=KEY) as server:
        endpoint = replace(server.endpoint(wire=wire), **{"login": True, "key": ""} if login else {})
        with Gateway(endpoint, tmp_path) as gateway:
            address = gateway.base_url()
            session = Session("Look.", str(workspace), None, "sonnet", "custom", wire, address, gateway.token, login)
            launch = RUNTIMES[name].launch(session)
            path = os.pathsep.join([str(folder / "node_modules/.bin"), str(folder / "bin"), os.defpath])
            env = {**launch.env, "HOME": str(home), "PATH": path}
            done = subprocess.run(
                launch.command, cwd=workspace, env=env, stdin=subprocess.DEVNULL, capture_output=True, timeout=120
            )
    assert done.returncode == 0 and b"All done." in done.stdout, done.stderr
    calls = [exchange for exchange in read_exchanges(tmp_path) if exchange.kind == "model"]
    assert [call.ok for call in calls] == [False, True, False, True] and not gateway.provider_failed
    assert [image.data for image in calls[-1].request.images] == [picture.getvalue()]
    assert calls[-1].request.result(calls[1].reply.calls[0].id) and calls[-1].request.text == server.requests[-1].text
