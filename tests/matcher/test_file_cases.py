"""The data folder's samples of what other tools save, against their right readings."""

import json
import runpy
import shutil
import warnings

import numpy as np
import pytest

from ugm import read_points
from ugm.data import load_dataset


@pytest.fixture(scope="module")
def cases(shared, tmp_path_factory):
    folder = shutil.copytree(shared("cases/files"), tmp_path_factory.mktemp("cases") / "files")
    for path in folder, *folder.rglob("*"):
        path.chmod(0o700)
    runpy.run_path(str(folder / "make_images.py"))
    return {folder / k: v for k, v in json.loads((folder / "expected.json").read_text()).items()}


def test_points_files(cases):
    files = {
        f / case["file"]: case
        for f, case in cases.items()
        if "file" in case and "energy" not in case
    }
    assert len(files) >= 11
    for path, case in files.items():
        if "error" in case:
            with pytest.raises(ValueError, match="it holds 3 frames"):
                read_points(path)
        else:
            np.testing.assert_allclose(read_points(path), case["points"], err_msg=str(path))


def test_data_sets(cases):
    folders = {folder: case for folder, case in cases.items() if "file" not in case}
    assert len(folders) >= 11
    for folder, case in folders.items():
        with warnings.catch_warnings(record=True) as reports:
            warnings.simplefilter("always")
            dataset = load_dataset(folder.name.split("_")[0], folder)
        assert not reports or {"optional", "message_names"} & set(case), folder
        if "training" in case:
            parts = [[s.image.name for s in part] for part in (dataset.train, dataset.test)]
            assert parts == [case["training"], case["testing"]]
            continue
        found = {s.image.relative_to(folder).as_posix(): s for s in dataset.train + dataset.test}
        assert set(found) - {case.get("optional")} == set(case["objects"]) - {case.get("optional")}
        for name in set(found) & set(case["objects"]):
            sample, points = found[name], case["objects"][name]
            points = (
                [points[sample.names[k]] for k in sample.ids]
                if isinstance(points, dict)
                else points
            )
            np.testing.assert_allclose(sample.points, points, atol=1e-3, err_msg=str(folder))
            if "least_margin" in case:
                inside = (sample.points - sample.box[:2]) / sample.box[2:]
                assert np.abs(inside - 0.5).max() <= 0.5 - case["least_margin"]
