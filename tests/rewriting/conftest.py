import pytest
from scripted import ScriptedWriter


@pytest.fixture
def writer(monkeypatch):
    """Every Rewriter that the test makes gets this writer."""
    writer = ScriptedWriter()
    monkeypatch.setattr("restyle.rewriting.rewriter.open_writer", writer.open)
    return writer


@pytest.fixture(scope="session")
def tiny_folder(tmp_path_factory, tokenizer):
    from tiny import new_model

    folder = tmp_path_factory.mktemp("tiny")
    new_model("llama", vocab_size=len(tokenizer), max_position_embeddings=1024).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder
