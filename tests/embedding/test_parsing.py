import pytest
import spacy

from restyle.embedding.dependency import DependencyEmbedder
from restyle.errors import RestyleError
from restyle.parsing import load_pipeline


def test_only_the_needed_components_are_loaded_once():
    assert load_pipeline() is load_pipeline("en_core_web_sm", alternative="do without")
    assert load_pipeline().component_names == ["tok2vec", "tagger", "parser", "attribute_ruler"]
    assert load_pipeline(tags=False).component_names == ["tok2vec", "parser"]


def test_a_folder_parses_like_the_name():
    parse = load_pipeline(load_pipeline().path)("She likes cats")
    assert [(word.dep_, word.tag_) for word in parse] == [("nsubj", "PRP"), ("ROOT", "VBZ"), ("dobj", "NNS")]


def test_a_missing_pipeline_names_the_command_and_the_alternative():
    with pytest.raises(RestyleError) as error:
        load_pipeline("en_absent_sm", alternative="give your own parses")
    assert str(error.value) == (
        "The spaCy pipeline 'en_absent_sm' is not installed. "
        "Run `python -m spacy download en_absent_sm`, or give your own parses."
    )


def test_the_dependency_embedder_offers_the_sentence_embedder():
    with pytest.raises(RestyleError, match=r"spacy download.*--embedder sentence"):
        DependencyEmbedder(pipeline="en_absent_sm")


def test_what_is_no_parser_is_refused(tmp_path):
    with pytest.raises(RestyleError, match="Cannot load a spaCy pipeline from"):
        load_pipeline(tmp_path)
    with pytest.raises(RestyleError, match="pipeline 'numpy'"):
        load_pipeline("numpy")
    spacy.blank("en").to_disk(tmp_path)
    with pytest.raises(RestyleError, match="has no parser"):
        load_pipeline(tmp_path)
