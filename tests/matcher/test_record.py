"""A run knows its training pictures, whatever becomes of their folder."""

import numpy as np
from PIL import Image

from ugm.data import load_dataset
from ugm.recipe import RECIPES
from ugm.record import Record
from ugm.runs import Run


def annotate(folder, seeds, name, x=10):
    folder.mkdir(exist_ok=True)
    with (folder / "all.tps").open("a") as file:
        for seed in seeds:
            pixels = np.random.default_rng(seed).integers(0, 255, (40, 40, 3), np.uint8)
            Image.fromarray(pixels).save(folder / name(seed))
            file.write(f"LM=3\n{x} 10\n30 12\n20 30\nIMAGE={name(seed)}\n")


def names(samples):
    return {sample.image.stem for sample in samples}


def test_pictures_keep_their_part_in_a_grown_and_renamed_folder(tmp_path):
    annotate(tmp_path / "a", range(10), lambda k: f"{k}.png")
    run = Run(tmp_path, RECIPES["best"], "tps", str(tmp_path / "a"), 0, 3, False)
    first = run.load_dataset()
    run.record(first.train, first.test)
    annotate(tmp_path / "b", range(1, 12), lambda k: f"s{k}.bmp")
    annotate(tmp_path / "b", [0], lambda k: f"s{k}.bmp", x=14)
    assert names(load_dataset("tps", tmp_path / "b").test) == {"s2", "s7"}
    later, record = run.load_dataset(tmp_path / "b"), Record.read(run.pictures())
    assert names(later.test) == {"s4", "s9"}
    assert names(record.untrained(later.train + later.test)) == {"s4", "s9", "s10", "s11"}
    assert names(record.changed(later.train)) == {"s0", "s10", "s11"}
