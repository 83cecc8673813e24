"""Ed25519 signatures on a manifest, as an in-toto Statement in a DSSE envelope."""

import json
import os
from base64 import b64decode, b64encode
from pathlib import Path

from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from ..base.errors import InputError
from ..base.files import read_text, sha256_bytes
from .kept import MANIFEST_FILE

PAYLOAD_TYPE = "application/vnd.in-toto+json"
_STATEMENT = {"_type": "https://in-toto.io/Statement/v1", "predicateType": "urn:slideproof:seal:1"}
_PEM = serialization.Encoding.PEM


def key_id(key: Ed25519PublicKey) -> str:
    return sha256_bytes(key.public_bytes_raw())


def generate_keys(path: Path) -> tuple[Path, str]:
    """Write a private key, for its owner alone, and its public key beside it. Returns that file and the key's id."""
    key, public = Ed25519PrivateKey.generate(), path.with_name(f"{path.name}.pub")
    if taken := next((file for file in (path, public) if os.path.lexists(file)), None):
        raise InputError(f"{taken} exists, and a key is never overwritten. Choose another name with --output.")
    path.parent.mkdir(parents=True, exist_ok=True)
    with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
        file.write(key.private_bytes(_PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()))
    public.write_bytes(key.public_key().public_bytes(_PEM, serialization.PublicFormat.SubjectPublicKeyInfo))
    return public, key_id(key.public_key())


def load_private_key(path: Path) -> Ed25519PrivateKey:
    try:
        key = serialization.load_pem_private_key(read_text(path).encode(), password=None)
    except (ValueError, TypeError, UnsupportedAlgorithm):
        key = None
    if not isinstance(key, Ed25519PrivateKey):
        raise InputError(f"{path} is not an unencrypted Ed25519 private key in PEM. `slideproof keygen` makes one.")
    return key


def load_public_key(path: Path) -> Ed25519PublicKey:
    try:
        key = serialization.load_pem_public_key(read_text(path).encode())
    except (ValueError, UnsupportedAlgorithm):
        key = None
    if not isinstance(key, Ed25519PublicKey):
        raise InputError(f"{path} is not an Ed25519 public key in PEM, such as the .pub file of `slideproof keygen`.")
    return key


def sign_manifest(manifest: bytes, key_file: Path) -> tuple[str, str]:
    """The envelope, and the id of the key."""
    key = load_private_key(key_file)
    public = key.public_key()
    statement = _STATEMENT | {
        "subject": _subject(manifest),
        "predicate": {"public_key": public.public_bytes_raw().hex()},
    }
    payload = json.dumps(statement).encode()
    signature = {"keyid": key_id(public), "sig": b64encode(key.sign(_to_sign(payload))).decode()}
    envelope = {"payloadType": PAYLOAD_TYPE, "payload": b64encode(payload).decode(), "signatures": [signature]}
    return json.dumps(envelope, indent=2) + "\n", key_id(public)


def signer_of(envelope: bytes, manifest: bytes) -> str:
    """The id of the key that signed this very manifest. Whether to trust that key is the caller's business."""
    try:
        fields = json.loads(envelope)
        payload = b64decode(fields["payload"])
        statement = json.loads(payload)
        key = Ed25519PublicKey.from_public_bytes(bytes.fromhex(statement["predicate"]["public_key"]))
        key.verify(b64decode(fields["signatures"][0]["sig"]), _to_sign(payload))
        known = fields["payloadType"] == PAYLOAD_TYPE and _STATEMENT.items() <= statement.items()
    except (InvalidSignature, ValueError, LookupError, TypeError, RecursionError) as error:
        raise InputError("not a valid signature") from error
    if not known or statement.get("subject") != _subject(manifest):
        raise InputError("the signature of another manifest")
    return key_id(key)


def _subject(manifest: bytes) -> list[dict[str, object]]:
    return [{"name": MANIFEST_FILE, "digest": {"sha256": sha256_bytes(manifest)}}]


def _to_sign(payload: bytes) -> bytes:
    return b"DSSEv1 %d %s %d %s" % (len(PAYLOAD_TYPE), PAYLOAD_TYPE.encode(), len(payload), payload)
