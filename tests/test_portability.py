"""What differs on other systems, imitated on this one, and in other ways to install."""

from pathlib import Path

import numpy as np
import pytest
import scipy.sparse

from ugm_solver import Problem, read


def test_write_where_default_integers_have_32_bits(tmp_path, monkeypatch):
    """As under NumPy 1 on Windows. Node times label passes 2**31 here."""
    n = 50_000
    unary = scipy.sparse.identity(n, format="csr")
    problem = Problem.from_terms(unary, [[0, 0, n - 1, n - 1]], [-7])
    arange = np.arange
    with monkeypatch.context() as patch:
        patch.setattr(np, "arange", lambda *ends, dtype=np.int32: arange(*ends, dtype=dtype))
        problem.write(tmp_path / "wide.dd")
    assert f"\ne 0 {n - 1} -7.0\n" in (tmp_path / "wide.dd").read_text()
    assert read(tmp_path / "wide.dd").energy(np.arange(n)) == n - 7


def test_the_solver_alone_is_packaged_like_the_whole():
    tomllib = pytest.importorskip("tomllib")
    whole, alone = (
        tomllib.loads((Path(__file__).parents[1] / folder / "pyproject.toml").read_text("utf-8"))
        for folder in (".", "python")
    )
    assert alone["build-system"] == whole["build-system"]
    whole, alone = whole["project"], alone["project"]
    assert (alone["name"], alone["requires-python"]) == (whole["name"], whole["requires-python"])
    assert alone["version"] == whole["version"] + "+solver"
    needed = {*alone["dependencies"], *alone["optional-dependencies"]["plot"]}
    assert needed < set(whole["dependencies"])
