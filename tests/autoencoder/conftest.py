from pathlib import Path

import pytest
import torch
from autoencoder.miniature_reviews import REVIEWS, SETTINGS
from huggingface_hub import constants
from transformers import AutoModel, AutoProcessor

from restyle.autoencoder.training.corpus import prepare
from restyle.autoencoder.training.run import new_model

YELP = Path(__file__).parents[2] / "hub_cards/models/yelp-autoencoder"


@pytest.fixture(scope="package", autouse=True)
def own_parse_cache(tmp_path_factory):
    folder = str(tmp_path_factory.mktemp("assets"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HF_ASSETS_CACHE", folder)
        patch.setattr(constants, "HF_ASSETS_CACHE", folder)
        yield


@pytest.fixture(scope="package")
def corpus(own_parse_cache):
    return prepare(REVIEWS, None, SETTINGS, progress=False)


@pytest.fixture
def processor(corpus):
    return corpus.processor


@pytest.fixture
def build(corpus):
    """A tiny model with random weights, large enough that its outputs depend on every input."""

    @torch.no_grad()
    def build(**changes):
        model = new_model(corpus, SETTINGS.changed(**{"num_hidden_layers": 2} | changes)).eval()
        for name, weight in model.named_parameters():
            weight *= 3 if "_proj" in name else 1
        return model

    return build


@pytest.fixture(scope="package")
def yelp_folder():
    return YELP


@pytest.fixture(scope="package")
def yelp():
    return AutoModel.from_pretrained(YELP), AutoProcessor.from_pretrained(YELP)
