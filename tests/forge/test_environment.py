"""The environment, through OpenEnv's own client."""

import asyncio
import json
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import httpx
import pytest
import yaml
from slideproof.base.errors import InputError, SlideproofError
from slideproof.base.files import PRODUCT_ROOT
from slideproof.documents.deck.deck import Deck
from slideproof.experiments.forge import Materials
from slideproof.experiments.forge.serving.episode import Arena, Episode
from slideproof.experiments.forge.serving.guard import Guard
from slideproof.experiments.forge.workshop import Workshop
from slideproof.harness.models import Budget

pytest.importorskip("openenv")
from slideproof.experiments.forge.serving.client import connect, play
from slideproof.experiments.forge.serving.server import Door, serving

RULES = "DESIGN_RULES.md"


@pytest.fixture(scope="module")
def arena(tmp_path_factory):
    with closing(Arena(Workshop(Materials()), tmp_path_factory.mktemp("episodes"))) as arena:
        yield arena


@pytest.fixture(scope="module")
def url(arena):
    with serving(arena, Door(port=0)) as address:
        yield address


def section(heading, body, file=RULES):
    return {"action_type": "edit_section", "file": file, "section_heading": heading, "new_body": body}


def test_an_episode_survives_bad_actions(url):
    with connect(url) as client:
        with pytest.raises(RuntimeError, match="Call reset"):
            client.step(section("Structure", ""))
        first = client.reset(episode_id="mine", max_steps=1).observation
        for action, message in [
            ({"action_type": "delete", "file": RULES}, "edit_section takes"),
            ({"action_type": "replace_file", "file": RULES}, "takes file and new_content"),
            (section("Nowhere", "x"), "Its headings: Design rules, Layout"),
            (section("Layout", "x", "../DESIGN_RULES.md"), "cannot be edited"),
            (section("Layout", "x", "scripts/build_slide.py"), "cannot be edited"),
        ]:
            with pytest.raises(RuntimeError, match=message):
                client.step(action)
        with pytest.raises(RuntimeError, match="dutch-hydrogen"):
            client.reset(task="water-leaks")
        assert (client.state()["episode_id"], client.state()["step_count"]) == ("mine", 0)
        result = client.step(section("Structure", "- Source line: yes\n- Be elegant"))
        assert result.done and result.reward == pytest.approx((result.observation["total"] - first["total"]) / 100)
        assert result.reward > 0 and result.observation["ignored_rules"] == ["- Be elegant"]
        with pytest.raises(RuntimeError, match="episode is over"):
            client.step(section("Structure", ""))


def test_the_reference_client_gains_and_the_reward_is_capped(url):
    with connect(url) as client:
        result = play(client, max_steps=1)
    assert result["after"] > result["before"] + 30 and result["rewards"] == [0.3]


def test_sixteen_episodes_at_once_are_not_mixed_up(url, arena):
    def episode(number):
        colour = f"#F0F0{number:02X}"
        with connect(url) as client:
            client.reset(seed=number)
            seen = client.step(section("Layout", f"- Background colour: {colour}")).observation
            state = client.state()
        deck = Deck.open(arena.folder / state["runs"] / "2/workspace/output/slide.pptx")
        assert deck.slide(1).background().colors == (colour,) and colour in seen["design_rules_content"]
        assert f"({colour})" in "".join(seen["weaknesses"]) and (state["step_count"], state["max_steps"]) == (1, 7)
        return state["episode_id"]

    with ThreadPoolExecutor(16) as pool:
        assert len(set(pool.map(episode, range(16)))) == 16


def test_an_idle_episode_expires_and_frees_its_place(arena):
    with serving(arena, Door(port=0, idle=1.5, episodes=1)) as url, connect(url) as client:
        client.reset()
        time.sleep(3)
        with connect(url) as other:
            assert other.state()["step_count"] == 0
        time.sleep(0.3)
        with pytest.raises(RuntimeError, match="expired"):
            client.step(section("Layout", ""))


def test_a_spent_budget_is_an_error_and_starts_no_more_runs(arena, tmp_path):
    poor = Arena(arena.workshop, tmp_path, Budget(max_tokens=10))
    for _ in range(2):
        with pytest.raises(SlideproofError, match="--max-tokens"):
            Episode(poor, poor.task(None, None))
    assert len(list(tmp_path.rglob("run.json"))) == 1


def test_foreign_origins_and_hosts_are_refused(url):
    from websockets.exceptions import InvalidStatus
    from websockets.sync.client import connect as open_socket

    assert httpx.get(f"{url}/health", headers={"Origin": url}).status_code == 200
    for headers in ({"Origin": "https://example.org"}, {"Origin": "null"}, {"Host": "example.org"}):
        assert httpx.get(f"{url}/health", headers=headers).status_code == 403
    with pytest.raises(InvalidStatus, match="403"):
        open_socket(f"ws{url[4:]}/ws", origin="https://example.org")  # pyright: ignore
    assert httpx.post(f"{url}/step", json={"action": section("Layout", "")}).status_code == 400


def test_a_token_is_needed_beyond_loopback_and_is_checked(arena):
    with pytest.raises(InputError, match="needs a token"):
        Door("0.0.0.0")

    async def ignore(message):
        sent.append(message)

    sent, scope = [], {"type": "websocket", "headers": [(b"host", b"localhost")], "server": ("192.0.2.1", 8000)}
    asyncio.run(Guard(None, None, 1)(scope, None, ignore))
    assert sent == [{"type": "websocket.close", "code": 1008}]
    with serving(arena, Door(port=0, token="a-made-up-token-for-tests")) as url:
        assert httpx.get(f"{url}/health").status_code == 401
        with pytest.raises(SlideproofError, match="SLIDEPROOF_FORGE_TOKEN"), connect(url, "wrong") as client:
            client.state()
        with connect(url, "a-made-up-token-for-tests") as client:
            assert client.state()["step_count"] == 0


def test_the_smoke_test_passes(cli, url):
    done = cli("forge", "client", "--url", url, "--smoke-test", "--max-steps", "2", "--json")
    assert done.returncode == 0 and json.loads(done.stdout)["passed"]


def test_the_manifest_names_the_application(tmp_path, monkeypatch):
    from uvicorn.importer import import_from_string

    monkeypatch.chdir(tmp_path)
    assert isinstance(import_from_string(yaml.safe_load((PRODUCT_ROOT / "openenv.yaml").read_text())["app"]), Guard)
