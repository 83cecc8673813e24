"""Get a paper from a path, an arXiv id or a URL. Downloads are cached by content and checked against their pin."""

import re
import time
from pathlib import Path
from urllib.parse import unquote, urlsplit

from ..base.errors import InputError
from ..base.files import cache_dir, cache_lock, read_bytes, sha256_bytes, sha256_file, write_atomic

MAX_PAPER_BYTES = 256 * 2**20
USER_AGENT = "slideproof/0.1 (fetches one paper at a user's request)"
ARXIV_PAUSE = 3.0  # arXiv asks for this many seconds between requests, on one connection
_ARXIV = re.compile(
    r"(?:arxiv:\s*|(?:https?://)?(?:www\.|export\.)?arxiv\.org/(?:abs|pdf|html)/)?"
    r"(?P<id>(?:\d{4}\.\d{4,5}|[a-z-]+(?:\.[a-z]{2})?/\d{7})(?:v\d+)?)(?:\.pdf)?/?(?:[?#].*)?",
    re.IGNORECASE,
)
_WAY_OUT = "Give a local copy with --paper FILE."


def get_paper(source: str | Path, sha256: str | None = None) -> Path:
    """A local file for `source`. With `sha256`, any other content is refused."""
    url = paper_url(str(source))
    path = _cached_download(url, sha256) if url else Path(source).expanduser()
    if not path.exists():
        raise InputError(f"{source} is not a file, an arXiv id or a URL")
    if sha256 and (found := sha256_bytes(read_bytes(path, MAX_PAPER_BYTES))) != sha256:
        raise InputError(f"{source} has SHA-256 {found}, but the protocol pins {sha256}. --paper needs that very file.")
    return path


def paper_url(source: str) -> str | None:
    """Where to download `source`, or None if it names a local file."""
    source = source.strip()
    if (arxiv := _ARXIV.fullmatch(source)) and not Path(source).exists():
        return (
            None
            if source.endswith(".pdf") and "arxiv" not in source.lower()
            else f"https://arxiv.org/pdf/{arxiv['id']}"
        )
    return source if source.lower().startswith(("http://", "https://")) else None


def _cached_download(url: str, sha256: str | None) -> Path:
    cache = cache_dir() / "papers"
    pointer = cache / f"{sha256_bytes(url.encode())}.url"

    def cached() -> Path | None:
        digest = sha256 or (pointer.read_text() if pointer.exists() else None)
        copies = (cache / digest).glob("[!.]*") if digest else ()
        return next((path for path in copies if sha256_file(path) == digest), None)

    if path := cached():
        return path
    with cache_lock(cache / "download.lock"):
        if path := cached():
            return path
        data = _download(url, cache / "last-arxiv-request")
        name, digest = _file_name(url), sha256_bytes(data)
        if name.endswith(".pdf") and b"%PDF-" not in data[:1024]:
            raise InputError(f"{url} sent a web page or other content, not a PDF. {_WAY_OUT}")
        if sha256 and digest != sha256:
            raise InputError(
                f"{url} now has SHA-256 {digest}, but the protocol pins {sha256}. "
                f"arXiv can regenerate a PDF, which changes its bytes. {_WAY_OUT}"
            )
        write_atomic(cache / digest / name, data)
        write_atomic(pointer, digest)
    return cache / digest / name


def _download(url: str, last_request: Path) -> bytes:
    """One attempt only: arXiv takes a quick retry after a refusal for an attack."""
    import httpx

    data = bytearray()
    try:
        if httpx.URL(url).host.endswith("arxiv.org"):
            since = time.time() - last_request.stat().st_mtime if last_request.exists() else ARXIV_PAUSE
            time.sleep(min(ARXIV_PAUSE, max(0, ARXIV_PAUSE - since)))
            last_request.touch()
        with httpx.stream(
            "GET", url, headers={"User-Agent": USER_AGENT}, follow_redirects=True, timeout=60
        ) as response:
            if not response.is_success:
                raise InputError(f"{url} answered HTTP {response.status_code}. {_WAY_OUT}")
            for chunk in response.iter_bytes():
                data += chunk
                if len(data) > MAX_PAPER_BYTES:
                    raise InputError(f"{url} is larger than the limit of {MAX_PAPER_BYTES // 2**20} MiB")
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise InputError(f"could not download {url}: {error}. {_WAY_OUT}") from error
    return bytes(data)


def _file_name(url: str) -> str:
    name = re.sub(r"[^\w.-]+", "-", unquote(urlsplit(url).path.rstrip("/").rpartition("/")[2])).strip(".-")[-100:]
    return name if name.endswith((".pdf", ".md")) else f"{name or 'paper'}.pdf"
