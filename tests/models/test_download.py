"""Against a stand-in for the Hub that these tests run on the loopback address."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from labcoder.domain.errors import UserError
from labcoder.models.catalogue import bytes_here, delete, locate, others_here
from labcoder.workflows.tasks import start_download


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
            known = "/test/tiny" in self.path
            body = files.get(
                self.path.rsplit("/", 1)[1], json.dumps(listing if known else {}).encode()
            )
            if "gated" in self.path and self.headers["Authorization"] != "Bearer hf_secret":
                self.send_response(401)
                self.send_header("X-Error-Code", "GatedRepo")
                self.end_headers()
                return
            tag, start = hashlib.sha256(body).hexdigest(), 0
            if wanted := self.headers["Range"]:
                seen.append(wanted)
                start = int(wanted.removeprefix("bytes=").split("-")[0])
            self.send_response(404 if not known else 206 if start else 200)
            if start:
                self.send_header("Content-Range", f"bytes {start}-{len(body) - 1}/{len(body)}")
                body = body[start:]
            self.send_header(
                "X-Repo-Commit" if known else "X-Error-Code", "a" * 40 if known else "RepoNotFound"
            )
            self.send_header("ETag", tag)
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


def download(name, token=""):
    worker, shares = start_download(name, token), []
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


def interrupted(name, content):
    download(name)
    folder = locate(name)
    for file in ("config.json", "model.safetensors"):
        (folder / file).unlink()
    (folder / "model.safetensors.part").write_bytes(content)
    with pytest.raises(UserError, match="not on this computer"):
        locate(name)


def test_an_interrupted_download_goes_on_where_it_stopped_and_can_be_deleted(requests, tiny_bert):
    whole = (tiny_bert / "model.safetensors").read_bytes()
    interrupted("test/tiny-2", whole[:1000])
    download("test/tiny-2")
    assert [each for each in requests if each.startswith("bytes")] == ["bytes=1000-"]
    assert (locate("test/tiny-2") / "model.safetensors").read_bytes() == whole
    assert "test/tiny-2" in others_here()
    delete("test/tiny-2")
    assert (bytes_here("test/tiny-2"), "test/tiny-2" in others_here()) == (0, False)


def test_a_damaged_download_is_not_kept(requests):
    interrupted("test/tiny-3", b"something else")
    with pytest.raises(UserError, match="arrived damaged"):
        download("test/tiny-3")
    assert download("test/tiny-3")[-1] == 1


def test_a_gated_model_needs_a_token_which_is_stored_nowhere(requests, own_home):
    with pytest.raises(UserError, match="accept its licence"):
        download("test/tiny-gated")
    download("test/tiny-gated", " hf_secret ")
    assert locate("test/tiny-gated").is_dir()
    assert not any(b"hf_secret" in f.read_bytes() for f in own_home.rglob("*") if f.is_file())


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
