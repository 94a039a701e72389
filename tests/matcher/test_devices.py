"""Backbones, the loader, and what a device may lack."""

import json
import pickle
import shutil
from collections import Counter
from unittest.mock import Mock

import numpy as np
import pytest
import torch
import transformers
from torch.utils._python_dispatch import TorchDispatchMode

import ugm
from ugm import train
from ugm.data import load_dataset
from ugm.data.samples import annotated
from ugm.devices import Team
from ugm.io.images import read_image
from ugm.model import lean
from ugm.model.backbone import Backbone
from ugm.model.heatmap.zoom import close_up_box, joined
from ugm.recipe import RECIPES
from ugm.training.batches import Batches, Pairs
from ugm.training.views import CachedViews, FreshViews

FAMILIES = {
    "convnext": {"hidden_sizes": [8, 16], "depths": [1, 1], "num_stages": 2},
    "convnextv2": {"hidden_sizes": [8, 16], "depths": [1, 1], "num_stages": 2},
    "swin": {"embed_dim": 8, "depths": [1, 1], "num_heads": [1, 1]},
}


def saved(family, folder, **settings):
    config = transformers.AutoConfig.for_model(family, **settings)
    transformers.AutoModelForImageClassification.from_config(config).save_pretrained(folder)
    return str(folder)


@pytest.mark.parametrize("family", FAMILIES)
def test_other_backbones(family, tmp_path):
    backbone = Backbone(saved(family, tmp_path / "hub", **FAMILIES[family]), 1, 64)
    image = torch.randint(256, (1, 64, 64, 3), dtype=torch.uint8)
    maps = backbone(image)
    assert [layer.shape for layer in maps] == [(1, 16, 16, 8), (1, 8, 8, 16)]
    assert all(0.5 < layer.float().std() < 2 for layer in maps)
    backbone.save(tmp_path / "run")
    torch.testing.assert_close(Backbone(str(tmp_path / "run"), 1, 64)(image), maps)


def test_a_transformer_drops_its_later_layers(tmp_path):
    sizes = {"hidden_size": 16, "num_attention_heads": 2, "num_hidden_layers": 4}
    name = saved("dinov2", tmp_path / "hub", **sizes)
    image = torch.randint(256, (1, 56, 56, 3), dtype=torch.uint8)
    whole, cut = Backbone(name, 2, 56), Backbone(name, 1, 56, layers=2)
    torch.testing.assert_close(cut(image).late, whole(image).early)
    cut.save(tmp_path / "run")
    torch.testing.assert_close(Backbone(str(tmp_path / "run"), 1, 56)(image), cut(image))


@pytest.mark.skipif(transformers.__version__ < "5", reason="it may not call torch's attention")
def test_lean_attention_changes_no_more_than_rounding(tmp_path, monkeypatch):
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "num_attention_heads": 2, "num_hidden_layers": 2}
    backbone = Backbone(saved("dinov2", tmp_path, initializer_range=0.2, **sizes), 1, 56)
    images = torch.randint(256, (2, 56, 56, 3), dtype=torch.uint8)
    monkeypatch.setattr(lean, "attention", Mock(wraps=lean.attention))
    usual = backbone(images).late
    assert not lean.attention.called  # gradients may be wanted
    monkeypatch.setattr(lean, "where_faster", lambda _: lean.Lean())
    assert (backbone(images).late - usual).norm() < 0.03 * usual.norm()
    assert lean.attention.call_count == 2


def test_a_model_without_maps_is_refused_by_name(tmp_path):
    transformers.BertConfig().save_pretrained(tmp_path)
    with pytest.raises(ValueError, match="a bert model gives no feature maps"):
        Backbone(str(tmp_path), 1, 64)


def test_a_backbone_keeps_its_own_mean_and_deviation(tmp_path):
    name = saved("convnext", tmp_path / "hub", **FAMILIES["convnext"])
    notes = {"image_mean": [0.2, 0.4, 0.6], "image_std": 0.5}
    (tmp_path / "hub/preprocessor_config.json").write_text(json.dumps(notes))
    Backbone(name, 1, 32).save(tmp_path / "run")
    backbone, seen = Backbone(str(tmp_path / "run"), 1, 32), []
    backbone.net.register_forward_pre_hook(lambda _, inputs: seen.append(inputs[0][0, :, 0, 0]))
    backbone(torch.full((1, 32, 32, 3), 255, dtype=torch.uint8))
    assert seen[0].tolist() == pytest.approx([1.6, 1.2, 0.8])


def batches_of(samples):
    recipe = RECIPES["best"].changed({"steps": 3})
    return Batches([Pairs(samples, FreshViews(samples, 32, recipe), recipe, 10)] * 2, 0, 0)


def test_a_picture_is_decoded_once_for_each_size(tmp_path, monkeypatch):
    samples, reads = load_dataset("toy", None).train[:2], Counter()

    def counted(path):
        reads[path] += 1
        return read_image(path)

    monkeypatch.setenv("UGM_CACHE", str(tmp_path))
    monkeypatch.setattr("ugm.io.images.read_image", counted)
    assert len(list(batches_of(samples).stream(0, workers=0))) == 6
    assert list(reads.values()) == [2, 2]


@pytest.mark.filterwarnings("ignore:.*(use of fork|worker processes)")
def test_workers_give_the_same_batches_and_errors(tmp_path):
    batches = batches_of(load_dataset("toy", None).train)
    for alone, helped in zip(batches.stream(1, 0), batches.stream(1, 1), strict=True):
        torch.testing.assert_close(alone.to_dict(), helped.to_dict(), equal_nan=True)
    (tmp_path / "page.png").write_text("<html>")
    page = annotated(tmp_path / "page.png", "page", np.ones((1, 2)), np.arange(1))
    with pytest.raises(ValueError, match=r"^cannot read the image .*page"):
        next(batches_of([page]).stream(0, 1))


@pytest.mark.filterwarnings("ignore:.*(use of fork|worker processes)")
def test_cached_views_reach_workers_without_the_backbone(tiny, tmp_path, monkeypatch):
    samples, recipe = load_dataset("toy", None).train[:2], RECIPES["best"].changed({"steps": 1})
    monkeypatch.setenv("UGM_CACHE", str(tmp_path))
    views = CachedViews(samples, Backbone(tiny[3], 1, 32), recipe.changed({"views": 4}), Team())
    batches = Batches([Pairs(samples, views, recipe, 10)], 0, 0)
    copy = pickle.loads(pickle.dumps(batches))
    assert copy.epochs[0].views.backbone is None
    expected = copy[0].to_dict()
    shutil.rmtree(views.folder)  # what is lost meanwhile is made again
    torch.testing.assert_close(next(batches.stream(0, 1)).to_dict(), expected, equal_nan=True)


def test_the_close_up_needs_no_float64_on_the_device():
    """Apple's GPUs have none. Torch's `meta` device stands in for them."""

    class WithoutFloat64(TorchDispatchMode):
        def __torch_dispatch__(self, function, types, args=(), kwargs=None):
            kwargs = kwargs or {}
            if kwargs.get("device") == torch.device("cpu") and args[0].is_meta:
                return torch.full(args[0].shape, 0.5, dtype=args[0].dtype)
            if function is torch.ops.aten.index.Tensor and args[1][0].dtype == torch.bool:
                return args[0]  # a mask has no values here, so all is chosen
            result = function(*args, **kwargs)
            assert not (result.is_meta and result.dtype == torch.float64), function
            return result

    heat = torch.zeros(8, 8, 3, device="meta")
    with WithoutFloat64():
        box = close_up_box(heat)
    assert box.tolist() == [0.375, 0.375, 0.25, 0.25]
    assert joined(heat, heat, box).dtype == torch.float32


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
@pytest.mark.filterwarnings("ignore:.*use of fork")
@pytest.mark.parametrize("recipe", RECIPES)
def test_a_run_from_a_gpu_matches_alike_on_a_cpu(tiny, tmp_path, recipe):
    settings = "dropout=0", "learning_rate=0.005", "backbone_rate=0.002"
    train.main(["--out", str(tmp_path), "--recipe", recipe, *tiny, *settings, "--device", "cuda"])
    houses = [sample for sample in load_dataset("toy", None).test if sample.category == "house"]
    images, points = [h.image for h in houses], [h.points for h in houses]
    gpu, cpu = (np.array(ugm.load(tmp_path, d).match_many(images, points)) for d in ("cuda", "cpu"))
    assert np.mean(gpu == np.arange(10)) > 0.8
    assert np.mean(gpu == cpu) > 0.95
