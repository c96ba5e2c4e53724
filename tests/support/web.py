"""A stand-in web server on loopback: serves what it is given, relays the rest to a real server, and fails on cue."""

import hashlib
import http.client
import re
import socket
import ssl
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import quote

from support.tool import run

# Removes the machine's own proxies, so that nothing meant for loopback leaves it.
NO_PROXIES = dict.fromkeys(
    name for kind in ("http", "https", "all", "no") for name in (f"{kind}_proxy", f"{kind}_proxy".upper())
)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_until_listening(process, port):
    while True:
        assert process.poll() is None
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.02)


def make_certificate(folder):
    """A self-signed certificate for 127.0.0.1 as `public.crt`, beside its `private.key`."""
    folder.mkdir(parents=True, exist_ok=True)
    key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes", "-keyout", folder / "private.key"]
    names = ["-subj", "/CN=loopback", "-addext", "subjectAltName=IP:127.0.0.1"]
    run("openssl", "req", "-x509", *key, *names, "-out", folder / "public.crt")
    return folder / "public.crt"


def unframed(content, status=200, **headers):
    """A reply for `Site.fail` with no Content-Length unless one is given, so that the closing connection ends it."""
    lines = "".join(f"{name.replace('_', '-')}: {value}\r\n" for name, value in headers.items())
    return f"HTTP/1.1 {status} X\r\nConnection: close\r\n{lines}\r\n".encode() + content


@dataclass
class Fault:
    pattern: str
    action: object
    times: int


@dataclass
class AfterActing:
    """The server behind carries out the request, but the client gets this (status, headers, body)."""

    reply: tuple


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def answer(self):
        site = self.server
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        line = f"{self.command} {self.path}"
        site.requests.append((line, self.headers))
        action = site.take_fault(line)
        if callable(action):
            action = action()
        if action == "stall":
            site.closing.wait()
        if action in ("drop", "stall"):
            self.close_connection = True
        elif isinstance(action, bytes | Iterator):
            self.close_connection = True
            for piece in [action] if isinstance(action, bytes) else action:
                self.wfile.write(piece)
        elif isinstance(action, AfterActing):
            self.relay(body)
            self.reply(*action.reply)
        elif isinstance(action, int):
            self.reply(action, {}, b"")
        elif isinstance(action, tuple):
            self.reply(*action)
        else:
            status, headers, content = self.page() if self.path in site.pages else self.relay(body)
            site.sent.append((line, 0 if self.command == "HEAD" else len(content)))
            self.close_connection = action in ("cut", "lose reply")
            if action == "damage":
                content = content[:-1] + bytes([content[-1] ^ 1])
            if action != "lose reply":
                self.reply(status, headers, content, len(content) // 2 if action == "cut" else None)

    do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = answer

    def page(self):
        status, headers, content = self.server.pages[self.path]
        headers = {"ETag": f'"{hashlib.sha256(content).hexdigest()}"', **headers}
        if self.headers.get("If-Range") != headers["ETag"]:
            return status, headers, content
        start = int(re.fullmatch(r"bytes=(\d+)-", self.headers["Range"])[1])
        return 206, {"Content-Range": f"bytes {start}-{len(content) - 1}/{len(content)}", **headers}, content[start:]

    def relay(self, body):
        if not self.server.behind:
            return 404, {}, b""
        connection = http.client.HTTPConnection("127.0.0.1", self.server.behind)
        connection.request(self.command, self.path, body, {k: v for k, v in self.headers.items() if k != "Expect"})
        reply = connection.getresponse()
        headers = {k: v for k, v in reply.getheaders() if k not in ("Transfer-Encoding", "Connection")}
        content = reply.read()
        connection.close()
        return reply.status, headers, content

    def reply(self, status, headers, content, cut_at=None):
        self.send_response_only(status)
        for name, value in {"Content-Length": len(content), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(content[:cut_at])


class Site(ThreadingHTTPServer):
    """Use it in a `with`. `behind` is the port of a loopback server that answers whatever is not in `pages`."""

    def __init__(self, behind=None, certificate=None):
        super().__init__(("127.0.0.1", 0), Handler)
        self.behind, self.pages, self.requests, self.faults = behind, {}, [], []
        self.sent = []  # Each request that was served or relayed, with the size of the reply's body.
        self.lock, self.closing = threading.Lock(), threading.Event()
        self.url = f"{'https' if certificate else 'http'}://127.0.0.1:{self.server_port}"
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate, certificate.with_name("private.key"))
            self.socket = context.wrap_socket(self.socket, server_side=True)
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """Clients hang up in these tests."""

    def serve(self, path, content, status=200, **headers):
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        self.pages[path] = status, headers, content.encode() if isinstance(content, str) else content

    def list_files(self, project, files, folder="/files"):
        """Writes the page `/simple/<project>/` for files on disk. Without a server behind, serves them too."""
        anchors = ""
        for path in files:
            link = f"{folder}/{quote(path.name)}"
            anchors += f'<a href="{link}#sha256={hashlib.sha256(path.read_bytes()).hexdigest()}">{path.name}</a>\n'
            if not self.behind:
                self.serve(link, path.read_bytes())
        self.serve(f"/simple/{project}/", f"<!DOCTYPE html>\n{anchors}", Content_Type="text/html")

    def fail(self, pattern, action, times=1):
        """Spoils the next requests whose "METHOD /path" matches. `action` is a status, (status, headers, body),
        "drop", "stall", "cut" (half the body), "damage", "lose reply" (after acting), an `AfterActing`, the raw bytes
        of a reply or an iterator over them, or a function that gives one of these."""
        self.faults.append(Fault(pattern, action, times))

    def take_fault(self, line):
        with self.lock:
            for fault in self.faults:
                if fault.times > 0 and re.search(fault.pattern, line):
                    fault.times -= 1
                    return fault.action
        return None

    def seen(self, pattern):
        """The headers of each request whose "METHOD /path" matched."""
        return [headers for line, headers in self.requests if re.search(pattern, line)]
