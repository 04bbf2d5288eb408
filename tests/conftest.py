import os
from dataclasses import dataclass

import pytest
from hypothesis import settings

os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
os.environ["HF_UPDATE_DOWNLOAD_COUNTS"] = "0"

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@dataclass
class Run:
    status: int
    out: str
    err: str


@pytest.fixture
def restyle(capsys):
    """Run the command line in this process."""
    from restyle.cli import main

    def run(*arguments):
        capsys.readouterr()
        try:
            main([str(argument) for argument in arguments])
            status = 0
        except SystemExit as stop:
            status = stop.code
        return Run(status, *capsys.readouterr())

    return run


SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture(scope="session")
def small_model():
    """A real chat model in float32. Tests share it, so none may change it."""
    import torch
    from transformers import AutoModelForCausalLM

    from restyle.loading import load_model

    return load_model(AutoModelForCausalLM, SMALL_MODEL, device="cpu", dtype=torch.float32)


@pytest.fixture(scope="session")
def tokenizer():
    from restyle.loading import load_tokenizer

    return load_tokenizer(SMALL_MODEL)
