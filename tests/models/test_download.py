"""Against a stand-in for the Hub that these tests run on the loopback address."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from labcoder.domain.errors import UserError
from labcoder.models.catalogue import locate
from labcoder.workflows.training import start_download


@pytest.fixture
def requests(tiny_bert, monkeypatch):
    files = {file.name: file.read_bytes() for file in tiny_bert.iterdir()}
    files |= {"pytorch_model.bin": b"pickle", "modeling.py": b"code"}
    listing = [
        {"type": "file", "path": name, "size": len(x), "oid": "0"} for name, x in files.items()
    ]
    seen = []

    class Hub(BaseHTTPRequestHandler):
        def do_GET(self):
            seen.append(self.path)
            known = "/test/tiny/" in self.path
            body = files.get(
                self.path.rsplit("/", 1)[1], json.dumps(listing if known else {}).encode()
            )
            self.send_response(200 if known else 404)
            self.send_header(
                "X-Repo-Commit" if known else "X-Error-Code", "a" * 40 if known else "RepoNotFound"
            )
            self.send_header("ETag", hashlib.sha256(body).hexdigest())
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body if self.command == "GET" else b"")

        do_HEAD = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        monkeypatch.delenv("HF_HUB_OFFLINE")
        yield seen
        server.shutdown()


def download(name):
    worker, shares = start_download(name), []
    try:
        while not worker.done:
            shares += [news.share for news in worker.poll(1)]
    finally:
        worker.stop()
    return shares


def test_a_download_fetches_no_code_and_is_then_found_offline(requests, tiny_bert):
    with pytest.raises(UserError, match="labcoder download test/tiny"):
        locate("test/tiny")
    assert requests == []
    assert download("test/tiny")[-1] == 1
    assert {f.name for f in locate("test/tiny").iterdir()} == {f.name for f in tiny_bert.iterdir()}


def test_an_unknown_model_is_explained(requests):
    with pytest.raises(UserError, match="no public model called test/other"):
        download("test/other")


def test_being_offline_is_explained():
    with pytest.raises(UserError, match="Check the internet connection"):
        download("bert-base-uncased")


def test_a_folder_that_is_not_a_whole_model_says_what_it_lacks(tmp_path):
    (tmp_path / "config.json").touch()
    (tmp_path / "pytorch_model.bin").touch()
    with pytest.raises(UserError, match="no weights in safetensors format"):
        locate(str(tmp_path))
