import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from restyle.embedding import EMBEDDERS, base, dependency, load_embedder, sentence
from restyle.errors import RestyleError

TEXTS = [
    "The soup was cold when it arrived.",
    "Parliament passed the budget after a long debate, and the minister resigned the next morning.",
    "Thanks",
    "Our soup arrived cold.",
    "The minister quit a day after parliament approved the budget.",
]
each_embedder = pytest.mark.parametrize("name", EMBEDDERS)


def test_importing_loads_neither_torch_nor_spacy():
    code = "import sys, restyle.embedding, restyle.parsing; print({'torch', 'spacy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_an_unknown_name_lists_the_choices():
    with pytest.raises(RestyleError, match=r"'dgcn'.*sentence, dependency"):
        load_embedder("dgcn")


@each_embedder
def test_threads_share_one_embedder(name):
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda _: (found := load_embedder(name), found.embed(TEXTS)), range(4)))
    for embedder, vectors in results:
        assert embedder is load_embedder(name)
        torch.testing.assert_close(vectors, embedder.embed(TEXTS))


@each_embedder
def test_paraphrases_are_nearest(name):
    vectors = load_embedder(name).embed(TEXTS)
    assert (vectors @ vectors.T).fill_diagonal_(-1).argmax(1)[[0, 1, 3, 4]].tolist() == [3, 4, 0, 1]


@each_embedder
@pytest.mark.parametrize(
    "texts",
    [
        [],
        [""],
        ["", "Hi", " \n"],
        ["\x00"],
        ["a\ud800b"],
        ["日本語 🙂"],
        ["word " * 10**6],
        ["x" * 10**6],
        ["!" * 5000],
    ],
)
def test_awkward_texts_give_unit_vectors(name, texts):
    embedder = load_embedder(name)
    vectors = embedder.embed(texts)
    assert (vectors.shape, vectors.dtype) == ((len(texts), embedder.dimension), torch.float32)
    assert not vectors.requires_grad
    torch.testing.assert_close(vectors.norm(dim=1), torch.ones(len(texts)))


@each_embedder
@settings(max_examples=15)
@given(texts=st.lists(st.text(max_size=30), max_size=4))
def test_any_texts_give_unit_vectors(name, texts):
    torch.testing.assert_close(load_embedder(name).embed(texts).norm(dim=1), torch.ones(len(texts)))


@each_embedder
def test_batches_and_blocks_keep_the_order(name, monkeypatch):
    embedder = load_embedder(name)
    texts = [*TEXTS, "", TEXTS[0]]
    alone = torch.cat([embedder.embed([text]) for text in texts])
    monkeypatch.setattr(base, "BLOCK_SIZE", 4)
    monkeypatch.setattr(dependency, "BATCH_TEXTS", 3)
    monkeypatch.setattr(sentence, "BATCH_TOKENS", 40)
    assert (embedder.embed(texts) * alone).sum(1).min() > 0.999


@each_embedder
def test_spacing_is_ignored(name):
    plain, spaced = load_embedder(name).embed(["We are late.", " " * 5000 + "We\tare \r\n late. "])
    assert torch.equal(plain, spaced)


@pytest.mark.parametrize(("texts", "cause"), [("one text", "not one string"), (["fine", None], "not NoneType")])
def test_what_is_no_list_of_texts_is_refused(texts, cause):
    with pytest.raises(RestyleError, match=cause):
        load_embedder("sentence").embed(texts)


def test_sentence_vectors_are_unpadded_means():
    exact = sentence.SentenceEmbedder(device="cpu", dtype=torch.float32)
    texts = [*TEXTS, "so " * 300]
    with torch.no_grad():
        inputs = [exact.tokenizer(text, truncation=True, max_length=256, return_tensors="pt") for text in texts]
        means = torch.stack([exact.model(**one).last_hidden_state[0].mean(0) for one in inputs])
    expected = means / means.norm(dim=1, keepdim=True)
    torch.testing.assert_close(exact.embed(texts), expected)
    assert (load_embedder("sentence").embed(texts) * expected).sum(1).min() > 0.999
