"""Fuzzes a reader that is written in Python. Any bytes must give sound data or a named fault.

python tests/fuzz.py qaplib|points|coco [libFuzzer's flags, such as -max_total_time=600]
"""

import contextlib
import inspect
import io
import json
import math
import random
import sys
import tempfile
import warnings
from pathlib import Path

import atheris
import numpy as np

import ugm.data.coco
import ugm.data.points
from ugm.data import load_dataset, samples
from ugm.data.points import MAX_POINTS, read_points
from ugm_solver import _qaplib, read

SAMPLES = Path(__file__).parent / "samples"
ODD = [None, True, 0, -1, 0.5, 10**400, 1e308, math.inf, math.nan, "", "1", "x" * 300, [], {}]


def qaplib(path):
    problem = read(path)
    assert math.isfinite(problem.energy(range(problem.shape[0])))


def points(path):
    found = read_points(path)
    assert (found.shape[1:], found.dtype) == ((2,), float)
    assert len(found) <= MAX_POINTS
    assert np.isfinite(found).all()


def coco(path):
    dataset = load_dataset("coco", path)
    for sample in dataset.train + dataset.test:
        assert sample.points.shape == (len(sample.ids), 2)
        assert np.isfinite(sample.points).all()
        assert sample.mirror is None or sample.ids.max() < len(sample.mirror)


def saved(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


def sample(name):
    return (SAMPLES / name).read_bytes()


# For each reader, its kinds of file and their seeds. An input's first byte chooses the kind.
KINDS = {
    qaplib: {".dat": [sample("small.dat")]},
    points: {
        ".csv": [sample("named.csv"), sample("bare.csv")],
        ".json": [sample("points.json"), b"[[1, 2], [3, 4]]"],
        ".npy": [saved(np.eye(2, dtype=kind)) for kind in ("f8", ">i2", "c8", "U1", "f4,f4")],
    },
    coco: {".json": [sample("coco.json")]},
}


def with_odd_part(value, chance):
    if not (isinstance(value, list | dict) and value) or chance.random() < 0.1:
        return chance.choice([*ODD, [value], [value] * 2, str(value)])
    key = chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
    if chance.random() < 0.1:
        del value[key]
    else:
        value[key] = with_odd_part(value[key], chance)
    return value


def mutate(data, longest, seed):
    """Changing bytes seldom leaves valid JSON, so half of the changes are to its structure."""
    if seed % 2:
        with contextlib.suppress(ValueError, RecursionError):
            changed = with_odd_part(json.loads(data[1:]), random.Random(seed))
            return (data[:1] + json.dumps(changed).encode())[:longest]
    return atheris.Mutate(data, longest)


def main(name, *flags):
    check = {reader.__name__: reader for reader in KINDS}[name]
    suffixes = list(KINDS[check])
    for module in _qaplib, ugm.data.points, ugm.data.coco, samples:
        for _, function in inspect.getmembers(module, inspect.isfunction):
            if function.__code__.co_filename == module.__file__:
                atheris.instrument_func(function)
    warnings.simplefilter("error")
    ugm.data.points._MAX_BYTES = 4096  # a buffer of the real limit is slow under a sanitizer
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "corpus").mkdir()
        (folder / "data").mkdir()
        for image in "a.png", "b.png":
            (folder / "data" / image).touch()
        for kind, seeds in enumerate(KINDS[check].values()):
            for k, seed in enumerate(seeds):
                (folder / "corpus" / f"{kind}-{k}").write_bytes(bytes([kind]) + seed)

        def one_input(data):
            path = folder / "data" / f"input{suffixes[sum(data[:1]) % len(suffixes)]}"
            path.unlink(missing_ok=True)
            path.write_bytes(data[1:])
            try:
                check(path)
            except ValueError as error:
                if str(path) not in str(error):
                    raise

        arguments = [sys.argv[0], str(folder / "corpus"), "-max_len=2048", "-timeout=10", *flags]
        atheris.Setup(arguments, one_input, custom_mutator=mutate)
        atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
