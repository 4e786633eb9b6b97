"""An HTTP server on loopback that answers as a test tells it to."""

import ipaddress
import json
import ssl
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from types import SimpleNamespace

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec


def self_signed(folder):
    """A server's TLS context for 127.0.0.1, and the PEM text of its key and certificate."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name, day = x509.Name.from_rfc4514_string("CN=test"), timedelta(days=1)
    host = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    unsigned = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    certificate = unsigned.add_extension(host, critical=False).sign(key, hashes.SHA256())
    pem, plain = serialization.Encoding.PEM, serialization.NoEncryption()
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, plain)
    (path := folder / "both.pem").write_bytes(secret + certificate.public_bytes(pem))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(path)
    return context, path.read_text()


@contextmanager
def answering(respond, tls=None):
    """Serve GETs and POSTs. Yields the server's `url` and the `requests` that it has had.

    `respond` takes a request, and returns a status, a body and optionally headers. A body is
    JSON, or an iterator of bytes.
    """
    requests = []

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_GET(self, sent=b""):
            request = SimpleNamespace(path=self.path, headers=self.headers, of=self.client_address)
            request.body = sent
            requests.append(request)
            status, body, headers = (*respond(request), {})[:3]
            if hasattr(body, "__next__"):
                headers = {**headers, "Connection": "close"}
            else:
                body = [json.dumps(body).encode()]
                headers = {**headers, "Content-Length": len(body[0])}
            self.send_response(status)
            for header in headers.items():
                self.send_header(*header)
            self.end_headers()
            with suppress(OSError):
                self.wfile.writelines(body)

        def do_POST(self):
            self.do_GET(self.rfile.read(int(self.headers["Content-Length"])))

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            scheme = "https" if tls else "http"
            yield SimpleNamespace(
                url=f"{scheme}://127.0.0.1:{server.server_port}", requests=requests
            )
        finally:
            server.shutdown()


def vector(value="1", at=None):
    """Prometheus' answer with one sample, stamped at the time `at` or now."""
    sample = {"metric": {}, "value": [(at or datetime.now(UTC)).timestamp(), value]}
    return {"status": "success", "data": {"resultType": "vector", "result": [sample]}}
