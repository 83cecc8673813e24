import base64
import gzip
import io
import json
import lzma
import random
import textwrap
import zipfile
import zlib

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from slideproof.base.errors import InputError
from slideproof.validators import secrets
from slideproof.validators.gates.credentials import no_credentials
from slideproof.validators.opening import open_run
from slideproof.validators.secrets import MARKER, Scanner, redact
from support.book_runs import changed, honest_turns, write_book_run

OWN = "made-up/own+key-0123456789"
BODY = "Zq7" * 16
SHAPED = [f"sk-{middle}{BODY}" for middle in ("", "ant-api03-", "or-v1-", "kimi-", "proj-")] + [f"AIzaSy{BODY[:33]}"]
SHAPED += [f"sk-{BODY[:14]}_{BODY[:9]}", f"gho_{BODY[:36]}"]


def zipped(**members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(f"{name}.xml", data)
    return packed.getvalue()


def scan(folder, data, keys=(OWN,)):
    (folder / "kept").write_bytes(data)
    return Scanner(keys).scan(folder, ["kept"])


HIDING_PLACES = {
    "json": lambda key: json.dumps({"out": f"HOME=/x\n{key}\n"}).encode(),
    "base64": lambda key: base64.b64encode(f"KEY={key}\n".encode()),
    "zip": lambda key: zipped(notes=f"<t>{key}</t>" + " " * 500),
    "zip in zip": lambda key: zipped(book=zipped(cell=key + " " * 500)),
    "split runs": lambda key: zipped(slide=f"<a:p><a:t>{key[:2]}</a:t><a:t>{key[2:]}</a:t></a:p>"),
    "gzip": lambda key: gzip.compress(key.encode() + b" " * 500),
    "utf-16": lambda key: key.encode("utf-16"),
    "utf-16 with no mark": lambda key: f"KEY={key}".encode("utf-16-be"),
    "base64 twice": lambda key: base64.encodebytes(base64.encodebytes(f"{'x ' * 20}{key}\n".encode())),
    "base64 below a word": lambda key: b"Make\nYWJj\n" + base64.b64encode(key.encode()),
    "hex": lambda key: json.dumps(textwrap.fill(f"KEY={key}\n".encode().hex(), 60)).encode(),
    "one JSON escape": lambda key: f'"a\\n{key[:2]}\\u{ord(key[2]):04x}{key[3:]}"'.encode(),
    "JSON escapes in JSON": lambda key: json.dumps("".join(f"\\u{ord(c):04X}" for c in key)).encode(),
    "an address": lambda key: ("https://example.org/?key%3D" + "".join(f"%{ord(c):02X}" for c in key)).encode(),
    "entities": lambda key: f"<t>{key[0]}&#{ord(key[1])};&#x{ord(key[2]):x};{key[3:]}</t>".encode(),
    "xz": lambda key: lzma.compress(key.encode() + b" " * 500),
    "git object": lambda key: zlib.compress(b"blob 9\0" + key.encode() + b" " * 500),
    "a JPEG's comment": lambda key: b"\xff\xfe" + (len(key) + 2).to_bytes(2) + key.encode() + b"\xff",
    "across chunks": lambda key: b" " * (2**20 - 9) + key.encode() + b" " * 2**14,
}


@pytest.mark.parametrize("place", HIDING_PLACES)
@pytest.mark.parametrize("key", [OWN, *SHAPED])
def test_a_key_is_found_never_printed_and_redacted_for_good(tmp_path, place, key):
    leaks = scan(tmp_path, HIDING_PLACES[place](key))
    assert leaks and key[-12:] not in repr(leaks)
    assert redact(tmp_path, [OWN])
    for keys in ([OWN], []):
        assert {leak.kind for leak in Scanner(keys).scan(tmp_path, ["kept"])} == {"a credential that was redacted"}


@given(st.binary(max_size=90), st.sampled_from([OWN, *SHAPED]), st.booleans())
def test_base64_at_any_offset_is_scrubbed_and_json_stays_valid(before, key, wrapped):
    encode = base64.encodebytes if wrapped else base64.urlsafe_b64encode
    line = json.dumps({"out": encode(before + b"=" + key.encode() + b"\n").decode()}).encode()
    scanner = Scanner([OWN])
    cleaned = scanner.scrub(line)
    assert MARKER.decode() in json.loads(cleaned)["out"]
    assert len(cleaned) <= len(line) - len(key) + len(MARKER)


@given(st.binary(max_size=9), st.text("abcXYZ", min_size=7, max_size=24))
@example(bytes(4), "X" * 22)  # in base64, this looks like text from any of its letters on
def test_a_short_key_is_found_in_base64(before, letters):
    key = f"{letters}7"
    assert MARKER in Scanner([key]).scrub(base64.b64encode(before + key.encode() + b"\xff"))


@pytest.mark.parametrize("key", [OWN, *SHAPED])
def test_no_place_between_two_reads_hides_a_key(tmp_path, key):
    for form in (key.encode(), base64.b64encode(key.encode())):
        assert all(scan(tmp_path, b" " * (2**18 - back) + form + b" " * 9000) for back in range(-8, 90, 7))


def test_images_hashes_and_prose_raise_no_alarm(tmp_path):
    noise = random.Random(0).randbytes(6_000_000)
    prose = b" task-ant-colony-optimisation risk-" + b"0a" * 32 + b" sk-learn EMPTY lm-studio sk-ant-your-api-key-here "
    data = noise + base64.b64encode(noise) + prose + noise[:9999].hex().encode() + base64.urlsafe_b64encode(noise)
    assert scan(tmp_path, data, ["EMPTY", "lm-studio", ""]) == []


def test_the_line_is_named(tmp_path):
    [leak] = scan(tmp_path, (b"x" * 999 + b"\n") * 3000 + OWN.encode())
    assert str(leak) == "the run's own key in kept, line 3001"


def test_a_repository_in_the_workspace_is_scanned_but_not_one_that_holds_the_run(tmp_path):
    run = write_book_run(tmp_path, "claude", changed(honest_turns()))
    for repository, status in ((".git", "pass"), ("workspace/.git", "fail")):
        (run / repository).mkdir()
        (run / repository / "config").write_text(SHAPED[0])
        assert no_credentials(open_run(run)).status == status


def test_a_key_in_a_name_is_redacted(tmp_path):
    (tmp_path / SHAPED[0]).write_text("")
    assert SHAPED[0] not in repr(redact(tmp_path))
    assert [path.name for path in tmp_path.iterdir()] == [MARKER.decode()]
    assert Scanner().scan(tmp_path, [MARKER.decode()])


def test_an_archive_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(secrets, "MAX_MEMBER_BYTES", 1000)
    with pytest.raises(InputError, match="past the limits"):
        scan(tmp_path, zipped(big=" " * 1001))
