import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from corpora import miniature

from restyle import RestyleError
from restyle.corpora import BENCHMARKS, load_benchmark, upstream

REPOSITORIES = {each.key: each for each in vars(upstream).values() if isinstance(each, upstream.Repository)}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        if self.path not in self.server.files:
            return self.send_error(404)
        content = self.server.files[self.path]
        self.send_response(200)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        return self.wfile.write(content[: self.server.cut_at])

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(copies, monkeypatch):
    """Serves the miniatures on loopback, at the paths that GitHub would."""
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.files, server.cut_at = [], {}, None
        for name, content in miniature.FILES.items():
            key, path = name.split("/", 1)
            server.files[f"/{REPOSITORIES[key].github}/{REPOSITORIES[key].commit}/{path}"] = content
        monkeypatch.setenv("RESTYLE_DATA_MIRROR", f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", False)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize(
    ("name", "stand_in"),
    [(name, False) for name in ("yelp", "amazon", "shakespeare", "complexity")]
    + [(name, True) for name, benchmark in BENCHMARKS.items() if benchmark.stand_ins],
)
def test_a_download_equals_a_local_copy(built, server, name, stand_in):
    local = built(name, stand_in=stand_in)
    assert server.requests == []
    assert built(name, source=(), stand_in=stand_in) == local
    assert len(server.requests) == len(set(server.requests)) > 0


def test_the_cache_serves_a_second_build_and_heals_itself(built, server, tmp_path, monkeypatch):
    first = built("shakespeare", source=())
    server.requests.clear()
    with monkeypatch.context() as offline:
        offline.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
        assert load_benchmark("shakespeare", split="test").to_list() == first["test"]
        with pytest.raises(RestyleError, match="HF_HUB_OFFLINE"):
            built("yelp", source=())
    assert server.requests == []
    next((tmp_path / "downloads").rglob("sha256-*")).write_text("rotten")
    assert built("shakespeare", source=()) == first
    assert len(server.requests) == 1


@pytest.mark.parametrize("file", ["sentiment.train.1", "sentiment.test.1"], ids=["git-blob", "sha256"])
@pytest.mark.parametrize(("fault", "cause"), [("changed", "checksum"), ("gone", "404"), ("cut", "checksum")])
def test_a_bad_download_fails_the_build_and_is_not_kept(restyle, server, tmp_path, file, fault, cause):
    good = dict(server.files)
    path = next(path for path in good if "lijuncen" in path and path.endswith(f"yelp/{file}"))
    if fault == "changed":
        server.files[path] += b"one more line .\n"
    elif fault == "gone":
        del server.files[path]
    else:
        server.cut_at = 10
    run = restyle("data", "yelp", "--output", tmp_path / "built")
    assert (run.status, run.err.count("\n")) == (1, 1)
    assert cause in run.err
    assert "--source" in run.err
    assert not (tmp_path / "built").exists()
    server.files, server.cut_at = good, None
    assert restyle("data", "yelp", "--output", tmp_path / "built").status == 0


def test_every_public_file_that_a_builder_reads_has_a_real_pin():
    for name in miniature.FILES:
        key, path = name.split("/", 1)
        assert (path in upstream.CHECKSUMS.get(key, {})) == (key != "GYAFC_Corpus"), name


def test_git_blob_ids_are_gits():
    assert upstream.has_checksum(b"hello\n", "git-blob:ce013625030ba8dba906f756967f9e9ca394464a")
