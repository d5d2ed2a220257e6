"""One object store on loopback, which answers as a web server, S3, Cloud Storage and the Hub do.

`Store.url(scheme)` is the root of the same objects in each. `pointed_at` sets every client's
endpoint to it, with dummy credentials, and with telemetry and all cloud look-ups off.
"""

import base64
import hashlib
import json
import os
import re
import tempfile
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from unittest import mock
from urllib.parse import parse_qsl, quote, unquote, urlsplit
from xml.sax.saxutils import escape

SCHEMES = ("s3", "gs", "hf", "http")

_ROUTES = {
    "web": r"/web/(?P<key>.*)",
    "hub_file": r"/datasets/me/(?P<bucket>[^/]+)/resolve/main/(?P<key>.*)",
    "hub_api": r"/api/datasets/me/(?P<bucket>[^/]+)(/(?P<call>[\w-]+)/main/?(?P<key>.*))?",
    "gcs": r"(/download|/upload)?/storage/v1/b/(?P<bucket>[^/]+)(?P<call>/o)?/?(?P<key>.*)",
    "s3": r"/(?P<bucket>[^/]+)/?(?P<key>.*)",
}
_S3_CODES = {403: "AccessDenied", 404: "NoSuchKey", 416: "InvalidRange", 503: "ServiceUnavailable"}
_SENT_AT_ONCE = 256 << 10


class Request(NamedTuple):
    action: str
    """read, list, stat, write, copy or delete."""
    key: str
    start: int = 0


class Store(ThreadingHTTPServer):
    """`before(request)` is called for each request, and may return a status to fail it with."""

    request_queue_size = 256

    def __init__(self, latency=0.0, bytes_a_second=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.address = f"http://127.0.0.1:{self.server_port}"
        self.latency, self.bytes_a_second = latency, bytes_a_second
        self.reset()

    def reset(self):
        self.objects, self.requests, self.sent_bytes = {}, [], 0
        self.before = lambda request: None
        self.drops = []  # The connection is dropped after each of these numbers of bytes.
        self.takes_ranges = self.tells_size = True
        self.content_encoding = None

    def url(self, scheme):
        return root_of(scheme, self.address)

    def handle_error(self, *_):
        """Clients may hang up early."""

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


def root_of(scheme, address):
    return {"http": f"{address}/web", "hf": "hf://datasets/me/bucket"}.get(
        scheme, f"{scheme}://bucket"
    )


@contextmanager
def pointed_at(address):
    """Use it before gcsfs or huggingface_hub is imported: they read some of this only once."""
    import fsspec.config

    options = {
        "s3": {"key": "dummy", "secret": "dummy", "endpoint_url": address},
        "gs": {"token": "anon", "project": "dummy", "endpoint_url": address},
        "hf": {"token": False, "endpoint": address},
    }
    switched_on = """AWS_EC2_METADATA_DISABLED NO_GCE_CHECK GCSFS_NO_TELEMETRY DO_NOT_TRACK
        HF_HUB_DISABLE_TELEMETRY HF_HUB_DISABLE_IMPLICIT_TOKEN HF_HUB_DISABLE_XET
        HF_HUB_DISABLE_PROGRESS_BARS"""
    with tempfile.TemporaryDirectory() as home:
        environment = dict.fromkeys(switched_on.split(), "true") | {
            **dict.fromkeys(["AWS_ENDPOINT_URL", "STORAGE_EMULATOR_HOST", "HF_ENDPOINT"], address),
            **dict.fromkeys(["AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE"], os.devnull),
            **{f"FSSPEC_{scheme.upper()}": json.dumps(each) for scheme, each in options.items()},
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_MAX_ATTEMPTS": "1",
            "GCSFS_EXPERIMENTAL_ZB_HNS_SUPPORT": "false",  # That would add a gRPC channel.
            "HF_HOME": home,
            "HF_HUB_OFFLINE": "0",
        }
        with mock.patch.dict(os.environ, environment), mock.patch.dict(fsspec.config.conf, options):
            yield


class _Refused(Exception):
    pass


class _Handler(BaseHTTPRequestHandler):
    protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

    def do_GET(self):
        parts = urlsplit(self.path)
        self.query = dict(parse_qsl(parts.query, keep_blank_values=True))
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.objects = self.server.objects
        self.route, found = next(
            (name, found)
            for name, path in _ROUTES.items()
            if (found := re.fullmatch(path, parts.path))
        )
        fields = {name: unquote(value or "") for name, value in found.groupdict().items()}
        time.sleep(self.server.latency)
        try:
            if fields.pop("bucket", "bucket") != "bucket":
                self.note("stat" if self.command in ("GET", "HEAD") else "write", "no bucket")
                raise _Refused(404)
            getattr(self, self.route)(**fields)
        except _Refused as refusal:
            self.refuse(*refusal.args)

    do_HEAD = do_PUT = do_POST = do_DELETE = do_GET

    def log_message(self, *_):
        pass

    def note(self, *fields):
        self.server.requests.append(request := Request(*fields))
        if status := self.server.before(request):
            raise _Refused(status)

    def refuse(self, status):
        if self.route == "s3":
            code = _S3_CODES.get(status, status)
            return self.reply(status, f"<Error><Code>{code}</Code><Message>no</Message></Error>")
        headers = {"X-Error-Code": "EntryNotFound"} if status == 404 else {}
        if self.server.requests[-1].key == "no bucket":
            headers = {"X-Error-Code": "RepoNotFound"}
        error = {"code": status, "message": "no"} if self.route == "gcs" else "no"
        self.reply(status, {"error": error}, headers)

    def reply(self, status, body=b"", headers=None, cut=None):
        body = json.dumps(body) if isinstance(body, dict | list) else body
        body = body.encode() if isinstance(body, str) else body
        self.send_response(status)
        sized = {"Content-Length": len(body)} if self.server.tells_size else {}
        for name, value in (sized | (headers or {})).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.close_connection = cut is not None or not sized
        if self.command != "HEAD":
            self.send_paced(memoryview(body)[:cut])

    def send_paced(self, body):
        began = time.monotonic()
        for start in range(0, len(body), _SENT_AT_ONCE):
            part = body[start : start + _SENT_AT_ONCE]
            if rate := self.server.bytes_a_second:
                time.sleep(max(began + (start + len(part)) / rate - time.monotonic(), 0))
            self.server.sent_bytes += len(part)
            self.wfile.write(part)

    def content(self, key):
        if key not in self.objects:
            raise _Refused(404)
        return self.objects[key]

    def send_object(self, key):
        span = self.server.takes_ranges and re.match(
            r"bytes=(\d+)-(\d+)", self.headers["Range"] or ""
        )
        start = int(span[1]) if span else 0
        self.note("read" if self.command == "GET" else "stat", key, start)
        data = self.content(key)
        headers = {"ETag": f'"{id(data)}"'}
        if self.server.content_encoding:
            headers["Content-Encoding"] = self.server.content_encoding
        cut = self.server.drops.pop(0) if self.server.drops and self.command == "GET" else None
        if not span:
            return self.reply(200, data, headers, cut)
        if start >= len(data):
            raise _Refused(416)
        part = memoryview(data)[start : int(span[2]) + 1]
        headers["Content-Range"] = f"bytes {start}-{start + len(part) - 1}/{len(data)}"
        self.reply(206, part, headers, cut)

    def listing(self, prefix):
        """The keys and the folders directly after the prefix."""
        self.note("list", prefix)
        keys = sorted(key for key in list(self.objects) if key.startswith(prefix))
        deep = {key for key in keys if "/" in key[len(prefix) :]}
        folders = sorted({key[: key.index("/", len(prefix)) + 1] for key in deep})
        return [key for key in keys if key not in deep], folders

    def store(self, action, key, data):
        self.note(action, key)
        self.objects[key] = data

    def delete(self, key):
        self.note("delete", key)
        self.objects.pop(key, None)

    def web(self, key):
        if key and not key.endswith("/"):
            return self.send_object(key)
        keys, folders = self.listing(key)
        if not keys and not folders:
            raise _Refused(404)
        links = ["../", "?C=N;O=D", *(quote(name[len(key) :]) for name in keys + folders)]
        page = "".join(f'<a href="{link}">link</a>\n' for link in links)
        self.reply(200, page, {"Content-Type": "text/html"})

    def s3(self, key):
        if "list-type" in self.query:
            keys, folders = self.listing(self.query.get("prefix", ""))
            items = [
                f"<Contents><Key>{escape(key)}</Key><Size>{len(self.objects[key])}</Size></Contents>"
                for key in keys
            ] + [
                f"<CommonPrefixes><Prefix>{escape(name)}</Prefix></CommonPrefixes>"
                for name in folders
            ]
            self.reply(200, f"<ListBucketResult>{''.join(items)}</ListBucketResult>")
        elif not key:
            self.reply(200)
        elif self.command == "DELETE":
            self.delete(key)
            self.reply(204)
        elif source := self.headers["x-amz-copy-source"]:
            self.store("copy", key, self.content(unquote(source).removeprefix("bucket/")))
            self.reply(200, "<CopyObjectResult></CopyObjectResult>")
        elif self.command == "PUT":
            self.store("write", key, self.body)
            self.reply(200)
        else:
            self.send_object(key)

    def gcs(self, call, key):
        def described(key):
            data = self.content(key)
            digest = base64.b64encode(hashlib.md5(data).digest()).decode()
            return {"bucket": "bucket", "name": key, "size": len(data), "md5Hash": digest}

        old, copying, new = key.partition("/rewriteTo/b/bucket/o/")
        if not call:
            self.reply(200, {"name": "bucket"})
        elif copying:
            self.store("copy", new, self.content(old))
            self.reply(200, {"done": True})
        elif "upload" in self.query:
            if self.command == "DELETE":
                return self.reply(499)
            self.store("write", self.query["upload"], self.body)
            self.reply(200, described(self.query["upload"]))
        elif self.query.get("uploadType") == "resumable":
            name = quote(json.loads(self.body)["name"], "")
            self.reply(
                200,
                headers={
                    "Location": f"{self.server.address}{urlsplit(self.path).path}?upload={name}"
                },
            )
        elif self.command == "DELETE":
            self.delete(key)
            self.reply(204)
        elif not key:
            keys, folders = self.listing(self.query.get("prefix", ""))
            self.reply(
                200,
                {
                    "kind": "storage#objects",
                    "items": list(map(described, keys)),
                    "prefixes": folders,
                },
            )
        elif self.query.get("alt") == "media":
            self.send_object(key)
        else:
            self.note("stat", key)
            self.reply(200, described(key))

    hub_file = send_object

    def hub_api(self, call, key):
        if call == "tree":
            keys, folders = self.listing(key and key + "/")
            if key and not keys and not folders:
                raise _Refused(404)
            items = [{"type": "file", "path": key, "size": len(self.objects[key])} for key in keys]
            items += [{"type": "directory", "path": name[:-1]} for name in folders]
            self.reply(200, [item | {"oid": "0"} for item in items])
        elif call == "paths-info":
            keys = [value for name, value in parse_qsl(self.body.decode()) if name == "paths"]
            sizes = {key: len(self.objects[key]) for key in keys if key in self.objects}
            self.reply(
                200, [{"type": "file", "path": k, "size": sizes[k], "oid": k} for k in sizes]
            )
        elif call == "preupload":
            plain = {"uploadMode": "regular", "shouldIgnore": False}
            self.reply(200, {"files": [file | plain for file in json.loads(self.body)["files"]]})
        elif call == "commit":
            for line in map(json.loads, self.body.splitlines()):
                if line["key"] == "file":
                    self.store(
                        "write", line["value"]["path"], base64.b64decode(line["value"]["content"])
                    )
                elif line["key"] == "deletedFile":
                    self.delete(line["value"]["path"])
            self.reply(
                200,
                {
                    "commitOid": "0",
                    "commitUrl": f"{self.server.address}/datasets/me/bucket/commit/0",
                },
            )
        else:
            self.reply(200, {"id": "me/bucket", "sha": "0"})
