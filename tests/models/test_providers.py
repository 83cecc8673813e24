import os

import pytest
from slideproof.base.errors import InputError, SetupError
from slideproof.harness.models import KEY_VARIABLES, PROVIDERS, resolve

ALL_KEYS = {name: f"key-of-{name}" for name in KEY_VARIABLES}


@pytest.mark.parametrize(
    ("model", "variable", "url", "wire_name"),
    [
        ("gpt-5", "OPENAI_API_KEY", "https://api.openai.com/v1", "gpt-5"),
        ("gpt-5", "OPENROUTER_API_KEY", "https://openrouter.ai/api/v1", "openai/gpt-5"),
        ("qwen/qwen3", "OPENROUTER_API_KEY", "https://openrouter.ai/api/v1", "qwen/qwen3"),
        ("claude-x", "ANTHROPIC_API_KEY", "https://api.anthropic.com/v1", "claude-x"),
        ("kimi-code/k3", "KIMI_API_KEY", "https://api.kimi.com/coding/v1", "k3"),
        ("kimi-code/k3", "MOONSHOT_API_KEY", "https://api.moonshot.ai/v1", "kimi-k3"),
        ("gemini-3", "GEMINI_API_KEY", "https://generativelanguage.googleapis.com/v1beta/openai", "gemini-3"),
        ("doubao-seed", "ARK_API_KEY", "https://ark.cn-beijing.volces.com/api/v3", "doubao-seed"),
    ],
)
def test_one_key_is_enough(model, variable, url, wire_name):
    endpoint = resolve(model, env={variable: " secret-value\n"})
    assert (endpoint.base_url, endpoint.model, endpoint.key) == (url, wire_name, "secret-value")
    assert endpoint.official and "secret-value" not in repr(endpoint)


def test_openai_comes_before_openrouter_unless_its_key_is_blank():
    assert resolve("gpt-5", env=ALL_KEYS).provider == "openai"
    assert resolve("gpt-5", env=ALL_KEYS | {"OPENAI_API_KEY": " "}).provider == "openrouter"


@pytest.mark.parametrize("named", [None, "kimi", *PROVIDERS])
def test_a_providers_host_gets_no_other_providers_key(named):
    for owner in PROVIDERS.values():
        others = {name: key for name, key in ALL_KEYS.items() if name not in owner.key_variables}
        for url in owner.urls:
            assert resolve("m", named, url, ALL_KEYS).key_variable == owner.key_variables[0]
            with pytest.raises(SetupError, match=owner.key_variables[0]):
                resolve("m", named, url, others)


def test_a_compatible_server_needs_no_key_and_gets_none_that_another_issued():
    url = "https://models.example/v1"
    others = {name: key for name, key in ALL_KEYS.items() if name != "SLIDEPROOF_API_KEY"}
    assert resolve("claude-x", base_url=url, env=others | {"OPENAI_API_KEY": "sk-proj-abc"}).key == ""
    assert resolve("m", base_url=url, env={"OPENROUTER_API_KEY": "theirs"}).key == ""
    assert resolve("m", base_url=url, env=ALL_KEYS).key_variable == "SLIDEPROOF_API_KEY"
    endpoint = resolve(env={"OPENAI_MODEL": "m", "OPENAI_BASE_URL": f"{url}/chat/completions/", "OPENAI_API_KEY": "k"})
    assert (endpoint.base_url, endpoint.key, endpoint.official) == (url, "k", False)


def test_a_named_provider_ignores_openais_base_url_and_a_login_needs_no_key():
    env = ALL_KEYS | {"OPENAI_BASE_URL": "https://models.example/v1"}
    assert resolve("kimi-code/k3", "kimi", env=env).official
    assert resolve("sonnet", "anthropic", env=env, login=True).key == ""
    assert resolve("sonnet", "anthropic", "http://localhost:4000", env).base_url == "http://localhost:4000/v1"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": None}, "--model"),
        ({"model": "kimi-code/k3"}, "KIMI_API_KEY or MOONSHOT_API_KEY"),
        ({}, "OPENAI_API_KEY or OPENROUTER_API_KEY"),
        ({"provider": "opneai"}, "Choose from"),
        ({"provider": "custom"}, "--base-url"),
        ({"base_url": "localhost:8080"}, "not a base URL"),
        ({"base_url": "http://localhost:port"}, "not a base URL"),
        ({"base_url": "https://me:hunter2@models.example"}, "no password"),
        ({"base_url": "http://api.openai.com/v1"}, "unencrypted"),
        ({"env": {"OPENAI_API_KEY": "“sk-abc”"}}, "Copy the key again"),
    ],
)
def test_a_mistake_is_named(options, message):
    with pytest.raises((InputError, SetupError), match=message):
        resolve(**{"model": "gpt-5", "env": {}, **options})


def test_a_dotenv_file_is_read_as_windows_saves_it_and_the_environment_wins(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / ".env").write_bytes(b'\xef\xbb\xbfOPENAI_API_KEY="from-file" # mine\r\nexport OPENAI_MODEL=gpt-a\r\n')
    assert (resolve().key, resolve().model) == ("from-file", "gpt-a") and "OPENAI_API_KEY" not in os.environ
    monkeypatch.setenv("OPENAI_API_KEY", "from-shell")
    assert resolve().key == "from-shell"


def test_a_broken_line_of_ours_in_a_dotenv_file_is_refused_and_not_quoted(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / ".env").write_text("some other: tool's line\nOPENAI_API_KEY=from-file\n")
    assert resolve("gpt-a").key == "from-file"
    for line in ('OPENAI_BASE_URL="http://localhost:8080/v1', "set OPENAI_API_KEY=from-file"):
        (tmp_path / ".env").write_text(f"OPENAI_API_KEY=from-file\n{line}\n")
        with pytest.raises(InputError, match=r"line of \.env that sets OPENAI_") as refusal:
            resolve("gpt-a")
        assert "from-file" not in str(refusal.value)
