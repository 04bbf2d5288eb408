from dataclasses import replace

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from safetensors.torch import save_file
from spacy.lang.en import English
from spacy.tokens import Doc

from restyle.embedding import dgcn, load_embedder
from restyle.embedding.dependency import SHIPPED_WEIGHTS
from restyle.embedding.dgcn import DGCN, DGCNConfig
from restyle.embedding.graphs import Graphs
from restyle.embedding.training import TrainingSettings, WordPredictor
from restyle.errors import RestyleError

TINY = DGCNConfig(("ROOT", "nsubj", "dobj", "det", "dep"), "unused", word_width=5, width=4)
WORDS = ["a", "A", "dog", "bit", "me"]
VOCAB = English().vocab


def by_the_equations(network, parse, vector_of):
    """Section 3.3.1, one word and one neighbour at a time."""
    labels = network.config.labels

    def number(word):
        return labels.index(word.dep_ if word.dep_ in labels else "dep")

    def neighbours(word):
        yield word.i, 2 * len(labels)
        yield word.head.i, 2 * number(word)
        for other in parse:
            if other.head == word and other != word:
                yield other.i, 2 * number(other) + 1

    h = [network.projection.weight @ vector_of(word.text.lower()) for word in parse]
    for layer in network.layers:
        updated = []
        for word in parse:
            total = 0
            for j, r in neighbours(word):
                alpha = torch.sigmoid(layer.gate_weight[r] @ h[word.i] + layer.gate_bias[r])
                total = total + alpha * (layer.weight[r] @ h[j] + layer.bias[r])
            updated.append(torch.relu(total))
        h = updated
    return sum(h) / len(h) if h else torch.zeros(network.config.width)


@st.composite
def forests(draw):
    order = draw(st.permutations(range(draw(st.integers(0, 7)))))
    head_of = {node: draw(st.sampled_from(order[: place + 1])) for place, node in enumerate(order)}
    heads = [head_of[node] for node in sorted(order)]
    label = st.sampled_from(["nsubj", "dobj", "det", "unheard-of"])
    deps = ["ROOT" if head == node else draw(label) for node, head in enumerate(heads)]
    return Doc(VOCAB, [draw(st.sampled_from(WORDS)) for _ in heads], heads=heads, deps=deps)


@given(parses=st.lists(forests(), min_size=1, max_size=4), layers=st.integers(1, 3))
def test_batched_graphs_equal_the_equations(parses, layers):
    torch.manual_seed(0)
    network = DGCN(replace(TINY, layers=layers)).double()
    for parameter in network.parameters():
        torch.nn.init.normal_(parameter)
    table = torch.randn(len(WORDS), TINY.word_width).double()
    graphs = Graphs.from_parses(parses, TINY.labels)
    fast = graphs.average(network(table[[WORDS.index(word) for word in graphs.words]], graphs))
    slow = [by_the_equations(network, parse, lambda word: table[WORDS.index(word)]).double() for parse in parses]
    torch.testing.assert_close(fast, torch.stack(slow))


def test_the_shipped_embedder_equals_the_equations():
    embedder = load_embedder("dependency")
    texts = ["Unsurprisingly, the ferry that we booked never sailed. Sorry!", "Hello"]

    def vector_of(word):
        ids = embedder.word_vectors.tokenizer.encode(word, add_special_tokens=False).ids
        mean = embedder.word_vectors.table[ids].mean(0)
        return (mean - mean.mean()) / (mean.var(correction=0) + 1e-5).sqrt()

    slow = torch.stack([by_the_equations(embedder.network, embedder.pipeline(text), vector_of) for text in texts])
    torch.testing.assert_close(embedder.embed(texts), slow / slow.norm(dim=1, keepdim=True))


def test_who_did_what_changes_the_vector():
    one, other = load_embedder("dependency").embed(["The dog bit the man.", "The man bit the dog."])
    assert one @ other < 0.999  # a bag of words gives 1


def test_the_shipped_weights_are_small_and_know_the_parser():
    embedder = load_embedder("dependency")
    assert SHIPPED_WEIGHTS.stat().st_size <= 5_000_000
    assert set(embedder.network.config.labels) == set(embedder.pipeline.pipe_labels["parser"])


def test_the_shipped_weights_find_paraphrases_that_random_ones_miss():
    pairs = [
        ("The waiter forgot our drinks.", "Our drinks were forgotten by the waiter, sadly."),
        ("The senator denied the report.", "That report has been denied by a senator!"),
        ("The storm flooded the harbour.", "Why was a harbour flooded in that storm?"),
        ("The teacher praised the essay.", "It was an essay that my teacher praised."),
        ("The mechanic repaired the engine.", "I had my engine repaired by a mechanic."),
        ("The doctor examined the child.", "A child is being examined by her doctor."),
    ]
    trained = load_embedder("dependency")
    torch.manual_seed(0)
    found = []
    for embedder in (trained, type(trained)(DGCN(trained.network.config))):
        active, passive = (embedder.embed(side) for side in zip(*pairs, strict=True))
        found.append(((active @ passive.T).argmax(1) == torch.arange(len(pairs))).sum().item())
    assert found[0] == len(pairs) > found[1]


def test_a_hidden_word_leaves_no_trace_even_through_the_gates():
    parse = Doc(VOCAB, ["dog", "bit", "me"], heads=[1, 1, 1], deps=["nsubj", "ROOT", "dobj"])
    graphs = Graphs.from_parses([parse], TINY.labels)
    vectors = torch.randn(3, TINY.word_width)
    changed = vectors.clone()
    changed[graphs.words.index("bit")] += 1
    network, hidden = DGCN(TINY), torch.tensor([False, True, False])
    assert torch.equal(network(vectors, graphs, hidden), network(changed, graphs, hidden))


def test_training_predicts_held_out_words_better_than_a_trained_readout(tmp_path):
    embedder = load_embedder("dependency")
    facts = ["cook stirs soup", "pilot lands planes", "farmer grows wheat", "judge hears cases", "poet writes verse"]
    times = ["today", "again", "slowly", "now", "here", "often"]
    train = list(embedder.pipeline.pipe(f"the {fact} {time}" for fact in facts for time in times))
    held_out = list(embedder.pipeline.pipe(f"the {fact}" for fact in facts))
    scores = []
    for readout_only in (True, False):
        torch.manual_seed(0)
        predictor = WordPredictor(DGCN(replace(embedder.network.config, width=16)), embedder.word_vectors)
        before = predictor.network.layers[0].gate_weight.clone()
        predictor.fit(train, TrainingSettings(epochs=100), readout_only=readout_only)
        assert torch.equal(predictor.network.layers[0].gate_weight, before) == readout_only
        predictor.network.save(tmp_path / "weights")
        predictor.network = DGCN.load(tmp_path / "weights")
        scores.append(predictor.measure(held_out, 5)["perplexity"])
    assert scores[1] < 0.7 * scores[0]


def test_a_batch_of_one_word_keeps_the_weights_finite():
    embedder = load_embedder("dependency")
    torch.manual_seed(0)
    predictor = WordPredictor(DGCN(replace(embedder.network.config, width=4)), embedder.word_vectors)
    predictor.fit([embedder.pipeline("Hello")], TrainingSettings(epochs=10))
    assert all(parameter.isfinite().all() for parameter in predictor.parameters())


def test_saving_keeps_the_settings_and_the_weights(tmp_path):
    network = DGCN(TINY)
    network.save(tmp_path / "weights")
    state = torch.get_rng_state()
    loaded = DGCN.load(tmp_path / "weights")
    assert torch.equal(torch.get_rng_state(), state)
    assert loaded.config == TINY
    torch.testing.assert_close(loaded.state_dict(), network.state_dict(), rtol=1e-3, atol=1e-6)


def test_other_files_are_refused_with_the_cause(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(dgcn, "FORMAT_VERSION", 2)
        DGCN(TINY).save(tmp_path / "newer")
    save_file({"weight": torch.ones(1)}, tmp_path / "other")
    (tmp_path / "cut").write_bytes(SHIPPED_WEIGHTS.read_bytes()[:9000])
    for name, cause in {"newer": "version 2", "other": "not a DGCN", "cut": "header", "absent": "No such file"}.items():
        with pytest.raises(RestyleError, match=cause):
            DGCN.load(tmp_path / name)


@pytest.mark.parametrize(
    ("settings", "change"),
    [
        (TINY, {"labels": ("ROOT",)}),
        (TINY, {"layers": 0}),
        (TrainingSettings(), {"epochs": 0}),
        (TrainingSettings(), {"hidden_share": 1.0}),
        (TrainingSettings(), {"pooling_weight": float("nan")}),
    ],
)
def test_settings_check_themselves(settings, change):
    with pytest.raises(RestyleError, match=next(iter(change))):
        replace(settings, **change)
