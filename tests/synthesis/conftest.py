import pytest
from tiny import new_model

from restyle import Style
from restyle.tables import write_table


def pool_pairs(name):
    return [(example.source, example.target) for example in Style.from_pretrained(name).pool]


@pytest.fixture(scope="session")
def formal_pairs():
    return [pair for pair in pool_pairs("formal") if pair[0] != pair[1]]


@pytest.fixture(scope="session")
def positive_pairs():
    return [pair for pair in pool_pairs("positive") if pair[0] != pair[1]]


@pytest.fixture(scope="session")
def terse_model(tmp_path_factory, tokenizer):
    """The folder of a tiny random model that ends its line as soon as it may, so that runs are quick."""
    folder = tmp_path_factory.mktemp("private") / "terse"
    model = new_model("phi", vocab_size=len(tokenizer), max_position_embeddings=4096)
    model.lm_head.bias.data[tokenizer.encode("\n")] = 20
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


@pytest.fixture
def pairs_file(tmp_path, formal_pairs):
    write_table(tmp_path / "pairs.csv", ["source", "target"], formal_pairs[:20])
    return tmp_path / "pairs.csv"
