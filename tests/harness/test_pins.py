import hashlib
import json
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from slideproof.base.errors import InputError
from slideproof.base.files import PRODUCT_ROOT
from slideproof.harness.papers import get_paper, paper_url
from slideproof.harness.skills import fetch_skill, read_skill
from support.runs import kept_bytes

PDF = b"%PDF-1.4 made up"
PIN = hashlib.sha256(PDF).hexdigest()


@pytest.fixture(autouse=True)
def empty_cache(request, tmp_path, monkeypatch):
    if "official_repo" not in request.fixturenames:
        monkeypatch.setenv("SLIDEPROOF_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def site():
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.agents.append(self.headers["User-Agent"])
            body = b"<html>" if self.path == "/page" else PDF
            self.send_response(403 if self.path == "/refused" else 200)
            self.send_header("Content-Length", str(len(body) + (self.path == "/cut")))
            self.end_headers()
            self.wfile.write(body)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.agents, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize("pin", [PIN, None])
def test_parallel_and_later_runs_share_one_download(site, pin):
    with ThreadPoolExecutor() as pool:
        paths = set(pool.map(lambda _: get_paper(f"{site.url}/a.pdf", pin), range(6)))
    assert [path.read_bytes() for path in paths] == [PDF]
    assert len(site.agents) == 1 and site.agents[0].startswith("slideproof")
    paths.pop().write_bytes(b"damaged")
    assert get_paper(f"{site.url}/a.pdf", pin).read_bytes() == PDF


@pytest.mark.parametrize(
    ("path", "pin", "cause"),
    [("/a", "0" * 64, "regenerate"), ("/cut", PIN, "download"), ("/page", PIN, "web page"), ("/refused", PIN, "403")],
)
def test_a_bad_download_names_the_cause_and_the_way_out(site, tmp_path, path, pin, cause):
    with pytest.raises(InputError, match=f"{cause}.*--paper"):
        get_paper(site.url + path, pin)
    assert len(site.agents) == 1 and not list(tmp_path.rglob("*.pdf"))


@pytest.mark.parametrize(
    ("typed", "arxiv_id"),
    [
        ("1706.03762", "1706.03762"),
        (" arXiv:1706.03762v7 ", "1706.03762v7"),
        ("https://arxiv.org/abs/1706.03762v7?context=cs", "1706.03762v7"),
        ("arxiv.org/pdf/1706.03762.pdf", "1706.03762"),
        ("hep-th/9901001", "hep-th/9901001"),
        ("1706.03762.pdf", None),
        ("papers/mine.pdf", None),
    ],
)
def test_arxiv_ids_as_people_type_them(typed, arxiv_id):
    assert paper_url(typed) == (arxiv_id and f"https://arxiv.org/pdf/{arxiv_id}")


@pytest.fixture
def repository(tmp_path):
    folder = tmp_path / "repo/skills/tiny"
    (folder / "a").mkdir(parents=True)
    for name, text in {"SKILL.md": "---\nname: tiny\ndescription: Small.\n---\n", "a/run": "x", "a.txt": "y"}.items():
        (folder / name).write_text(text)
    (folder / "a/run").chmod(0o755)

    def git(*words):
        command = ["git", "-c", "user.name=t", "-c", "user.email=t@example.org", *words]
        return subprocess.run(command, cwd=tmp_path / "repo", check=True, capture_output=True, text=True).stdout.strip()

    git("init"), git("add", "."), git("commit", "-m", "Add"), git("clone", "--bare", ".", "../bare")
    (folder / "a.txt").write_text("an edit that was not committed")
    return git("rev-parse", "HEAD"), "skills/tiny", git("rev-parse", "HEAD:skills/tiny")


@pytest.mark.parametrize("local", ["repo", "bare"])
def test_a_local_repository_is_read_and_left_unchanged(tmp_path, repository, local):
    before = kept_bytes(tmp_path / local)
    folder = fetch_skill("unused", *repository, local=tmp_path / local)
    assert (read_skill(folder).name, (folder / "a.txt").read_text()) == ("tiny", "y")
    assert kept_bytes(tmp_path / local) == before
    assert fetch_skill(str(tmp_path / "gone"), *repository) == folder


def test_a_changed_cache_is_fetched_again_and_a_wrong_tree_is_refused(tmp_path, repository):
    remote = (tmp_path / "bare").as_uri()
    (fetch_skill(remote, *repository) / "extra").write_text("planted")
    assert not (fetch_skill(remote, *repository) / "extra").exists()
    with pytest.raises(InputError, match="the protocol pins 0000"):
        fetch_skill(remote, *repository[:2], "0" * 40)
    with pytest.raises(InputError, match="--official-repo"):
        fetch_skill(remote, "1" * 40, "skills/tiny", "0" * 40, local=tmp_path / "bare")


@pytest.mark.parametrize("text", ["no front matter", "---\nname: a\n---\n", "---\nname: ../a\ndescription: b\n---\n"])
def test_a_malformed_skill_is_named(tmp_path, text):
    (tmp_path / "SKILL.md").write_text(text)
    with pytest.raises(InputError, match="SKILL.md"):
        read_skill(tmp_path)


def test_front_matter_is_text_even_where_it_looks_like_a_number_or_a_date(tmp_path):
    (tmp_path / "SKILL.md").write_text("---\nname: 2048\ndescription: 2024-13-45\n---\n")
    assert (read_skill(tmp_path).name, read_skill(tmp_path).description) == ("2048", "2024-13-45")


def _official(tmp_path, *flags):
    command = [sys.executable, PRODUCT_ROOT / "run_official_experiment.py", "--rehearse", "--json", *flags]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    return done.returncode, json.loads(done.stdout)


def test_another_pdf_stops_the_official_experiment(tmp_path, official_repo, need):
    need("claude")
    (tmp_path / "other.pdf").write_bytes(PDF)
    code, answer = _official(tmp_path, "--paper", "other.pdf", "--official-repo", official_repo)
    assert code == 2 and "the protocol pins bdfaa68d" in answer["error"] and not (tmp_path / "runs").exists()


@pytest.mark.parametrize("runtime", ["kimi", "claude"])
def test_the_official_experiment_rehearses(tmp_path, official_repo, corpus, need, runtime):
    need(runtime, "pptx-skill", "soffice", "pdftoppm")
    paper = corpus / "papers/attention-is-all-you-need.pdf"
    code, answer = _official(tmp_path, "--runtime", runtime, "--paper", paper, "--official-repo", official_repo)
    assert {name: gate["reason"] for name, gate in answer["gates"].items() if gate["status"] != "pass"} == {}
    assert (code, len(answer["gates"]), answer["official_complete"]) == (0, 16, False)
