"""The providers, and which address, key and model name a user's options come to."""

import io
import ipaddress
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.parse import urlsplit

from ...base.errors import InputError, SetupError
from ...base.files import read_text
from ...base.wire import Wire


@dataclass(frozen=True)
class Provider:
    urls: tuple[str, ...]  # one for each region; the first is the default
    key_variables: tuple[str, ...]
    prices: str | None = None  # its name in genai-prices
    families: tuple[str, ...] = ()  # how the names of its own models start
    wire: Wire = "chat"
    url_variable: str = ""
    key_check: str = "/models"
    limit_field: str = "max_completion_tokens"


PROVIDERS = {
    "openai": Provider(("https://api.openai.com/v1",), ("OPENAI_API_KEY",), "openai", url_variable="OPENAI_BASE_URL"),
    "openrouter": Provider(("https://openrouter.ai/api/v1",), ("OPENROUTER_API_KEY",), "openrouter", key_check="/key"),
    "anthropic": Provider(
        ("https://api.anthropic.com/v1",),
        ("ANTHROPIC_API_KEY",),
        "anthropic",
        ("claude-",),
        wire="messages",
        url_variable="ANTHROPIC_BASE_URL",
        limit_field="max_tokens",
    ),
    # A subscription, so a token has no price.
    "kimi-code": Provider(
        ("https://api.kimi.com/coding/v1", "https://api.kimi.ai/coding/v1"),
        ("KIMI_API_KEY",),
        families=("kimi-code/", "kimi-for-coding"),
    ),
    "moonshot": Provider(
        ("https://api.moonshot.ai/v1", "https://api.moonshot.cn/v1"),
        ("MOONSHOT_API_KEY",),
        "moonshotai",
        ("kimi-", "moonshot-"),
    ),
    "gemini": Provider(
        ("https://generativelanguage.googleapis.com/v1beta/openai",),
        ("GEMINI_API_KEY", "GOOGLE_API_KEY"),
        "google",
        ("gemini-",),
        limit_field="max_tokens",
    ),
    "ark": Provider(
        ("https://ark.cn-beijing.volces.com/api/v3",),
        ("ARK_API_KEY",),
        families=("doubao-",),
        limit_field="max_tokens",
    ),
    "custom": Provider((), ("SLIDEPROOF_API_KEY",), limit_field="max_tokens"),
}
KEY_VARIABLES = tuple(name for provider in PROVIDERS.values() for name in provider.key_variables)
KIMI = ("kimi-code", "moonshot")  # one company, with two kinds of key
_ISSUED_BY_OPENAI = r"^sk-(proj|svcacct|admin)-|T3BlbkFJ"


@dataclass(frozen=True)
class Price:
    """US dollars for a million tokens."""

    input: float
    output: float


FREE = Price(0, 0)


@dataclass(frozen=True)
class Endpoint:
    """Where a model is served, and under which name."""

    provider: str
    base_url: str
    model: str
    wire: Wire = "chat"
    key: str = field(default="", repr=False)
    key_variable: str = ""
    price: Price | None = None  # None: look it up
    login: bool = False  # the runtime brings its own credential

    @property
    def spec(self) -> Provider:
        return PROVIDERS.get(self.provider, PROVIDERS["custom"])

    @property
    def official(self) -> bool:
        """Whether this is the provider's own address."""
        return self.base_url in self.spec.urls

    @property
    def host(self) -> str:
        return urlsplit(self.base_url).netloc

    def withhold_key(self, text: str) -> str:
        return withhold_key(text.encode(errors="replace"), self.key).decode()


def withhold_key(data: bytes, key: str) -> bytes:
    """`data` without `key`. A very short key is a placeholder for a local server, and would match ordinary words."""
    if len(key) >= 8:
        for spelling in {key, key.replace("/", "\\/")}:
            data = data.replace(spelling.encode(), b"[key withheld]")
    return data


def environment() -> dict[str, str]:
    """The environment, over the `.env` file of the current folder. The process's own is left as it is."""
    values, file = {}, Path(".env")
    if file.is_file():
        from dotenv import dotenv_values
        from dotenv.parser import parse_stream

        text = read_text(file)
        for line in parse_stream(io.StringIO(text)):  # to skip a broken address would send its key elsewhere
            if line.error and (name := re.search(r"\b[A-Z]+_(API_KEY|BASE_URL|MODEL)\b", line.original.string)):
                raise InputError(f"the line of .env that sets {name[0]} cannot be read. Write {name[0]}=VALUE.")
        values = dotenv_values(stream=io.StringIO(text))
    return {name: value for source in (values, os.environ) for name, value in source.items() if value}


def resolve(
    model: str | None = None,
    provider: str | None = None,
    base_url: str | None = None,
    env: Mapping[str, str] | None = None,
    login: bool = False,
) -> Endpoint:
    """The endpoint for these options. `provider` may also be "kimi", for whichever of Kimi's two keys is set.

    With `login` no key is looked for. Nothing is sent anywhere: `check_key` does that.
    """
    env = {name: value.strip() for name, value in (environment() if env is None else env).items() if value.strip()}
    model = (model or env.get("OPENAI_MODEL", "")).strip()
    if not model:
        raise InputError("no model is named. Give --model, or set OPENAI_MODEL.")
    if provider not in (None, "kimi", *PROVIDERS):
        raise InputError(f"there is no provider {provider!r}. Choose from: kimi, {', '.join(PROVIDERS)}.")
    base_url = base_url or (None if provider else env.get("OPENAI_BASE_URL"))
    names = KIMI if provider == "kimi" else (provider,) if provider else _candidates(model, base_url, env)
    name = next((name for name in names if _key_variable(name, env)), names[0])
    wire = PROVIDERS[name].wire
    url = base_url or env.get(PROVIDERS[name].url_variable) or next(iter(PROVIDERS[name].urls), None)
    if not url:
        raise InputError("a custom provider needs --base-url.")
    url = _normalise(url, wire)
    if (owner := _owner(url)) and owner != name:  # a provider's host gets that provider's key and no other
        name, names = owner, (owner,)
    variable = "" if login else _key_variable(name, env)
    if not (variable or login) and owner:
        wanted = " or ".join(PROVIDERS[name].key_variables[0] for name in names)
        raise SetupError(f"no key for {model}. Set {wanted} in the environment or in a .env file in this folder.")
    key = env.get(variable, "")
    if not re.fullmatch(r"[!-~]*", key):
        raise InputError(f"{variable} holds a space or a character that no key has. Copy the key again.")
    return Endpoint(name, url, _wire_name(name, model), wire, key, variable, login=login)


def _candidates(model: str, base_url: str | None, env: Mapping[str, str]) -> tuple[str, ...]:
    """The providers that may be meant when none is named. The first that has a key is taken."""
    if base_url:
        url = _normalise(base_url, "chat")
        if owner := _owner(url):
            return (owner,)
        if is_loopback(url):
            return ("custom", "openai", "openrouter")
        # By custom OPENAI_API_KEY holds the key of any compatible service. One that OpenAI issued stays here.
        return ("custom",) if re.search(_ISSUED_BY_OPENAI, env.get("OPENAI_API_KEY", "")) else ("custom", "openai")
    if model.startswith("kimi-code/"):
        return KIMI
    if "/" in model:
        return ("openrouter",)
    makers = [name for name, provider in PROVIDERS.items() if model.startswith(provider.families)]
    return (makers[0],) if makers else ("openai", "openrouter")


def _key_variable(provider: str, env: Mapping[str, str]) -> str:
    return next((name for name in PROVIDERS[provider].key_variables if name in env), "")


def _wire_name(provider: str, model: str) -> str:
    """Kimi Code calls its model `k3` by the alias `kimi-code/k3`, and Moonshot's platform serves it as `kimi-k3`."""
    if provider == "openrouter" and re.match(r"gpt-|o\d", model):
        return f"openai/{model}"
    if provider == "kimi-code":
        return model.removeprefix("kimi-code/")
    if provider == "moonshot":
        return re.sub(r"^(kimi-code/)?(?=k\d)", "kimi-", model)
    return model


def _normalise(url: str, wire: Wire) -> str:
    try:
        parts = urlsplit(url.strip())
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        parts, usable = urlsplit(""), False
    if parts.username or parts.password or parts.query:
        raise InputError("the base URL may hold no password or query, as runs record it. Use SLIDEPROOF_API_KEY.")
    if not usable or not re.fullmatch(r"[!-~]+", url.strip()):
        raise InputError(f"{url!r} is not a base URL. It should look like http://localhost:8080/v1.")
    path = parts.path.rstrip("/").removesuffix("/chat/completions").removesuffix("/messages")
    url = f"{parts.scheme}://{parts.netloc.lower()}{path}"
    if owner := _owner(url):
        if parts.scheme == "http":
            raise InputError(f"{url} would send the key unencrypted. Use https.")
        if not path:
            return next(known for known in PROVIDERS[owner].urls if urlsplit(known).hostname == parts.hostname)
    return f"{url}/v1" if wire == "messages" and not path.endswith("/v1") else url


def _owner(url: str) -> str | None:
    hosts = {urlsplit(known).hostname: name for name, provider in PROVIDERS.items() for known in provider.urls}
    return hosts.get(urlsplit(url).hostname)


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def other_regions(endpoint: Endpoint) -> list[Endpoint]:
    """The same company's other addresses, at which the key may have been issued."""
    if not endpoint.official:
        return []
    # Kimi Code itself reads a platform key from KIMI_API_KEY, so that variable may hold either kind.
    names = KIMI if endpoint.provider == "kimi-code" else (endpoint.provider,)
    return [
        replace(endpoint, provider=name, base_url=url, model=_wire_name(name, endpoint.model))
        for name in names
        for url in PROVIDERS[name].urls
        if url != endpoint.base_url
    ]
