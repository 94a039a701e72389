"""What differs on other systems, imitated on this one."""

import numpy as np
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
    assert (tmp_path / "wide.dd").read_text().endswith(f"e 0 {n - 1} -7.0\n")
    assert read(tmp_path / "wide.dd").energy(np.arange(n)) == n - 7
