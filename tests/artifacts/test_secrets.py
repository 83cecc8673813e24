import base64
import gzip
import io
import json
import random
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st
from slideproof.base.errors import InputError
from slideproof.validators import secrets
from slideproof.validators.secrets import MARKER, Scanner, redact

OWN = "made-up/own+key-0123456789"
BODY = "Zq7" * 16
SHAPED = [f"sk-{middle}{BODY}" for middle in ("", "ant-api03-", "or-v1-", "kimi-", "proj-")] + [f"AIzaSy{BODY[:33]}"]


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


def test_images_hashes_and_prose_raise_no_alarm(tmp_path):
    noise = random.Random(0).randbytes(6_000_000)
    prose = b" task-ant-colony-optimisation risk-" + b"0a" * 32 + b" sk-learn EMPTY lm-studio "
    data = noise + base64.b64encode(noise) + prose + noise[:9999].hex().encode() + base64.urlsafe_b64encode(noise)
    assert scan(tmp_path, data, ["EMPTY", "lm-studio", ""]) == []


def test_the_line_is_named(tmp_path):
    [leak] = scan(tmp_path, (b"x" * 999 + b"\n") * 3000 + OWN.encode())
    assert str(leak) == "the run's own key in kept, line 3001"


def test_a_key_in_a_name_is_redacted(tmp_path):
    (tmp_path / SHAPED[0]).write_text("")
    assert SHAPED[0] not in repr(redact(tmp_path))
    assert [path.name for path in tmp_path.iterdir()] == [MARKER.decode()]
    assert Scanner().scan(tmp_path, [MARKER.decode()])


def test_an_archive_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(secrets, "MAX_MEMBER_BYTES", 1000)
    with pytest.raises(InputError, match="past the limits"):
        scan(tmp_path, zipped(big=" " * 1001))
