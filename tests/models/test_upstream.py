"""TLS and proxies. One loopback server plays both the proxy and the provider behind it."""

import datetime
import socket
import ssl
import threading
from contextlib import contextmanager, suppress
from types import SimpleNamespace

import httpx
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from slideproof.base.errors import SetupError
from slideproof.harness.gateway import Gateway
from slideproof.harness.models import FREE, Endpoint
from slideproof.harness.models.serving import Call

ENDPOINT = Endpoint("custom", "https://models.example/v1", "m", key="made-up-key-0123456789", price=FREE)


@pytest.fixture
def certificate(tmp_path):
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=models.example")
    now, day, pem = datetime.datetime.now(datetime.UTC), datetime.timedelta(1), serialization.Encoding.PEM
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    builder = builder.add_extension(x509.SubjectAlternativeName([x509.DNSName("models.example")]), critical=False)
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    (tmp_path / "both.pem").write_bytes(private + builder.sign(key, hashes.SHA256()).public_bytes(pem))
    return tmp_path / "both.pem"


@contextmanager
def proxy(certificate, monkeypatch):
    """Serves one connection, and yields what it was asked: the CONNECT, then each request's credential."""
    seen, tls = [], ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate)

    def serve():
        with listener.accept()[0] as connection, suppress(OSError):
            seen.append(connection.recv(4096).decode())
            connection.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
            provider = SimpleNamespace(handle=lambda call: (seen.append(call.credential), call.answer(200, b"{}")))
            with tls.wrap_socket(connection, server_side=True) as secure:
                Call(secure, ("127.0.0.1", 0), provider)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        monkeypatch.setenv("HTTPS_PROXY", f"http://me:pw@127.0.0.1:{listener.getsockname()[1]}")
        threading.Thread(target=serve, daemon=True).start()
        yield seen


def list_models(gateway):
    return httpx.get(f"{gateway.base_url()}/models", headers={"x-api-key": gateway.token}, trust_env=False)


def test_the_key_goes_through_a_proxy_only_inside_tls(certificate, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    with proxy(certificate, monkeypatch) as seen, Gateway(ENDPOINT) as gateway:
        assert [list_models(gateway).status_code for _ in range(2)] == [200, 200]
    assert seen[0].startswith("CONNECT models.example:443") and "Basic bWU6cHc=" in seen[0]
    assert ENDPOINT.key not in seen[0] and seen[1:] == [ENDPOINT.key] * 2


def test_a_server_that_is_not_trusted_gets_no_key(certificate, monkeypatch):
    with proxy(certificate, monkeypatch) as seen, Gateway(ENDPOINT) as gateway:
        assert "certificate verify failed" in list_models(gateway).text
    assert len(seen) == 1


def test_a_proxy_that_cannot_be_used_is_not_passed_over(monkeypatch):
    monkeypatch.setenv("ALL_PROXY", "socks5://127.0.0.1")
    with pytest.raises(SetupError, match="socks5"):
        Gateway(ENDPOINT)
