"""The fit of counted work to time, on a log whose factors are known."""

import numpy as np
import pytest

from bench.work import Window, fit


def test_factors_are_recovered():
    rng = np.random.default_rng(0)
    lines = []
    for a, b, c, calls in rng.integers(1000, [9000, 3000, 2000, 5000], (200, 4)):
        time = (0.5 * (a + c) + 4 * b + 2 * calls) * rng.normal(1, 0.01)
        # A header's site is logged once for each file that includes it.
        sites = f"/src/cpp/x/a.hpp:3\t{a}\t/src/cpp/y/b.cpp:7\t{b}\t../cpp/x/a.hpp:3\t{c}"
        lines.append(f"{time:.0f}\t{calls}\t{sites}")
    first, second = fit([Window.parse(line) for line in lines])
    assert (first.site, second.site) == ("x/a.hpp:3", "y/b.cpp:7")
    assert first.share + second.share == pytest.approx(1)
    assert [first.factor, *first.halves] == pytest.approx([0.5] * 3, rel=0.1)
    assert [second.factor, *second.halves] == pytest.approx([4] * 3, rel=0.1)
