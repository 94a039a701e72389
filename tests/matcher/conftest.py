"""A tiny random backbone and a run trained with it, so that no test downloads a model."""

import math

import pytest
import torch
import transformers

import ugm
from ugm import train
from ugm.training import priors


@pytest.fixture(scope="session", autouse=True)
def cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("UGM_CACHE", str(folder := tmp_path_factory.mktemp("cache")))
        patch.setenv("HF_HUB_OFFLINE", "1")
        yield folder


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """Arguments for `ugm.train`. More settings may follow."""
    torch.manual_seed(0)
    config = transformers.ResNetConfig(
        embedding_size=32, hidden_sizes=[32, 48], depths=[1, 1], layer_type="basic"
    )
    transformers.ResNetModel(config).save_pretrained(folder := tmp_path_factory.mktemp("backbone"))
    return ["--device", "cpu", "--backbone", str(folder), "--set", "size=96", "width=48", "pairs=4"]


@pytest.fixture
def quick_priors(monkeypatch):
    """Training learns no detectors and no held-out errors, which are most of a brief run's time."""
    monkeypatch.setattr(priors, "_LEAST_USUAL", math.inf)


@pytest.fixture(scope="session")
def run(tiny, tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs") / "toy"
    train.main(["--out", str(folder), *tiny, "dropout=0", "learning_rate=0.005"])
    return folder


@pytest.fixture(scope="session")
def matcher(run):
    return ugm.load(run)
