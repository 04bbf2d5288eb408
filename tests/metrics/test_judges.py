import json
import math
import shutil

import pytest
import torch
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from transformers import AutoModelForCausalLM, AutoModelForSequenceClassification, AutoTokenizer, pipeline

from restyle import RestyleError
from restyle.metrics import NgramClassifier, load_classifier, score
from restyle.metrics.finetuning import FineTuning
from restyle.metrics.labelled import group_by_style, sample_evenly
from restyle.metrics.perplexity import LanguageModel

SST2 = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
TEXTS = ["the soup was great .", "the room was awful .", "lovely", "the view was poor the bread was dreadful ."]


def accuracies(classifier, texts=TEXTS, target="positive", **settings):
    scores = score(texts, target_style=target, classifier=classifier, metrics="accuracy", **settings)
    return scores.per_sentence()["accuracy"]


def stock_loss(model, ids):
    """Summed over the tokens after the first."""
    with torch.no_grad():
        return model(torch.tensor([ids]), labels=torch.tensor([ids])).loss.item() * (len(ids) - 1)


@pytest.mark.parametrize("name", ["tiny", "distilbert/distilgpt2"])
def test_perplexity_is_the_stock_loss_whatever_the_batch_or_padding_side(name, tiny):
    name = tiny["lm"] if name == "tiny" else name
    model, tokenizer = AutoModelForCausalLM.from_pretrained(name), AutoTokenizer.from_pretrained(name)
    rows = [[tokenizer.bos_token_id, *tokenizer(text).input_ids] for text in TEXTS]
    expected = math.exp(sum(stock_loss(model, ids) for ids in rows) / sum(len(ids) - 1 for ids in rows))
    for batch_size, tokenizer.padding_side in ((1, "left"), (64, "left"), (64, "right")):
        scores = score(TEXTS, metrics="perplexity", language_model=(model, tokenizer), batch_size=batch_size)
        assert scores["perplexity"] == pytest.approx(expected, rel=1e-4)


def test_a_text_longer_than_the_context_has_every_token_scored_once(tiny):
    judge = LanguageModel(tiny["lm"])
    text = " ".join(TEXTS * 2)
    ids = [1, *judge.tokenizer(text).input_ids]
    expected = 0.0
    with torch.no_grad():
        for at in range(1, len(ids)):
            window_end = min(len(ids), 17 + 8 * math.ceil(max(0, at - 16) / 8))
            context = torch.tensor([ids[max(0, window_end - 17) : at]])
            expected -= judge.model(context).logits[0, -1].log_softmax(-1)[ids[at]].item()
    assert judge.surprisal([text])[0] == pytest.approx([expected, 40], rel=1e-5)


def test_a_special_token_in_the_text_is_read_as_text():
    assert LanguageModel("distilbert/distilgpt2").surprisal(["<|endoftext|>"])[0, 1] == 7


def test_a_model_in_training_is_judged_without_dropout_and_handed_back(tiny):
    model = AutoModelForCausalLM.from_pretrained(tiny["lm"]).train()
    by_object, by_name = (score(TEXTS, metrics="perplexity", language_model=lm) for lm in (model, tiny["lm"]))
    assert by_object == by_name and model.training


def test_a_real_classifier_by_name_and_as_every_kind_of_object():
    stock = pipeline("text-classification", SST2)
    for classifier in (SST2, stock, stock.model, (stock.model, stock.tokenizer)):
        assert accuracies(classifier) == [1, 0, 1, 0]
    stock.tokenizer.padding_side = "left"
    expected = [stock(text)[0]["score"] for text in TEXTS]
    assert load_classifier(stock).probabilities(TEXTS).max(axis=1) == pytest.approx(expected, abs=1e-5)


def test_scikit_learn_pipelines_and_functions(reviews):
    assert accuracies(make_pipeline(CountVectorizer(), MultinomialNB()).fit(*reviews)) == [1, 0, 1, 0]
    assert accuracies(lambda texts: ["Positive" if "soup" in text else "other" for text in texts]) == [1, 0, 0, 0]
    with pytest.raises(RestyleError, match="one label, a string"):
        accuracies(lambda texts: [0.9] * len(texts))


def test_a_target_that_is_no_label_is_refused_until_mapped(tiny, sentiment):
    with pytest.raises(RestyleError, match=r"\[LABEL_0, LABEL_1\]"):
        accuracies(tiny["classifier"])
    assert accuracies(tiny["classifier"], labels={"positive": "LABEL_1"}) == accuracies(
        tiny["classifier"], target="LABEL_1"
    )
    with pytest.raises(RestyleError, match="exactly one label"):
        accuracies(sentiment, target="not positive")


@pytest.mark.parametrize("target", ["positive_modern", "Modern + positive"])
def test_multi_style_needs_every_classifier_to_agree(target, sentiment):
    era = NgramClassifier.train(["thy soup", "thy room", "the soup", "the room"], ["elizabethan"] * 2 + ["modern"] * 2)
    texts = ["the soup was great", "thy soup was great", "the soup was awful", "the room was poor"]
    panel = {"sentiment": sentiment, "era": era}
    scores = score(texts, target_style=target, classifier=panel, metrics="accuracy")
    assert (scores["accuracy"], scores["accuracy_sentiment"], scores["accuracy_era"]) == (0.25, 0.5, 0.75)
    for unjudged in ("positive", "positive+negative+modern", "positive+modern+formal"):
        with pytest.raises(RestyleError, match="exactly one label"):
            accuracies(panel, texts, unjudged)


def test_models_that_would_judge_at_random_are_refused(tiny):
    with pytest.raises(RestyleError, match="no trained weights"):
        load_classifier(tiny["encoder"])
    with pytest.raises(RestyleError, match="not a causal language model"):
        LanguageModel(tiny["encoder"])
    with pytest.raises(RestyleError, match="Give a text classifier"):
        load_classifier(AutoModelForCausalLM.from_pretrained(tiny["lm"]))


def test_a_text_cut_short_for_the_classifier_gives_a_warning(tiny):
    model = AutoModelForSequenceClassification.from_pretrained(tiny["classifier"])
    with pytest.warns(UserWarning, match="first 16 tokens of 1 of the texts"):
        accuracies(model, ["the soup " * 20, "soup"], "LABEL_0")


def test_a_folder_is_loaded_once_until_it_is_trained_again(reviews, tmp_path):
    texts, styles = reviews
    NgramClassifier.train(texts, styles).save_pretrained(tmp_path)
    first = load_classifier(tmp_path)
    assert load_classifier(str(tmp_path)) is first
    NgramClassifier.train(texts, styles[::-1]).save_pretrained(tmp_path)
    assert accuracies(tmp_path) == [0, 1, 0, 1]
    assert load_classifier(tmp_path).name != first.name


def test_ngram_classifier_learns_word_pairs_and_three_styles_and_survives_saving(tmp_path):
    texts = ["not good", "very bad", "not bad", "very good", "it is a table", "it isn't a chair"]
    styles = ["negative", "negative", "positive", "positive", "neutral", "neutral"]
    trained = NgramClassifier.train(texts, styles)
    trained.save_pretrained(tmp_path)
    loaded = NgramClassifier.from_pretrained(tmp_path)
    assert loaded.predict(texts) == styles and loaded.name == trained.name
    tokenised, plain = loaded.probabilities(["it is n't good .", "It isn’t good."])
    assert (tokenised == plain).all()


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("ngram_classifier.json", json.dumps({"format_version": 2}), "version 2"),
        ("ngram_classifier.json", json.dumps({"format_version": 1, "labels": ["one"]}), "do not fit"),
        ("ngram_classifier.safetensors", "cut off", "Train it again"),
    ],
)
def test_a_damaged_classifier_is_refused(file, content, message, sentiment, tmp_path):
    folder = shutil.copytree(sentiment, tmp_path / "copy")
    (folder / file).write_text(content)
    with pytest.raises(RestyleError, match=message):
        load_classifier(folder)


def test_training_rows_are_distinct_unambiguous_and_even():
    groups = group_by_style(["a", "a", "both", "both", "", "b", "c", "d", "e"], ["x", "X. ", "x", "y", "", *"yyyy"])
    assert groups == {"x": ["a"], "y": ["b", "c", "d", "e"]}
    assert sample_evenly(groups, 4, seed=0)[1] == [0, 1, 1, 1]
    with pytest.raises(RestyleError, match="the texts have 1"):
        group_by_style(["a", "b"], ["x", "x"])
    with pytest.raises(RestyleError, match="learning_rate"):
        FineTuning(learning_rate=float("nan"))
