import http.server
import os
import ssl
import subprocess
import threading

from conftest import TWAY


class Short(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Length", "3")
        self.end_headers()
        self.wfile.write(b"a,b")


def test_a_mirror_is_trusted_only_if_the_system_has_its_certificate(tmp_path):
    def certificate(name, *options):
        new = ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", f"{name}.key", "-out", f"{name}.pem"]
        subprocess.run(["openssl", *new, "-subj", f"/CN={name}", *options], cwd=tmp_path, check=True)

    certificate("authority")
    certificate("stranger")
    extensions = ["-addext", "subjectAltName=IP:127.0.0.1", "-addext", "basicConstraints=CA:FALSE"]
    certificate("mirror", "-CA", "authority.pem", "-CAkey", "authority.key", *extensions)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "mirror.pem", tmp_path / "mirror.key")
    with http.server.HTTPServer(("127.0.0.1", 0), Short) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()

        def error_with(trusted):
            command = [TWAY, "datasets", "get", "jhipster", "--mirror", f"https://127.0.0.1:{server.server_port}"]
            environment = {"PATH": os.environ["PATH"], "SSL_CERT_FILE": str(tmp_path / trusted)}
            return subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True).stderr

        assert "the reply has 3 bytes" in error_with("authority.pem")
        assert "UnknownIssuer" in error_with("stranger.pem")
        server.shutdown()
