import pytest
from corpora import miniature


@pytest.fixture
def copies(tmp_path, monkeypatch):
    """A folder of miniature repositories, pinned in place of the real ones. Downloads can reach no other host."""
    from restyle.corpora import upstream

    monkeypatch.setattr(upstream, "CHECKSUMS", miniature.checksums(miniature.FILES))
    monkeypatch.setenv("RESTYLE_DATA_MIRROR", (tmp_path / "no-mirror").as_uri())
    monkeypatch.setattr("huggingface_hub.constants.HF_ASSETS_CACHE", str(tmp_path / "downloads"))
    miniature.write(tmp_path / "copies", miniature.FILES)
    return tmp_path / "copies"


@pytest.fixture
def built(copies, tmp_path):
    """Build a benchmark from the miniatures into tmp_path/built, and return its rows by split."""
    from restyle.corpora import build_benchmark, load_benchmark

    def build(name, source=copies, **options):
        build_benchmark(name, tmp_path / "built", source, **options)
        return {split: rows.to_list() for split, rows in load_benchmark(name, tmp_path / "built").items()}

    return build
