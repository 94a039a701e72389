"""Awkward cases and benchmark instances, where the data folder is at hand."""

import csv
import json
import math

import pytest

from ugm_solver import Problem, read, solve


def test_awkward_cases(shared):
    for case in json.loads(shared("cases/solver.json").read_text()):

        def run(method, case=case):
            unary = [[float(value) for value in row] for row in case["unary"]]
            pairs, costs = (
                [r[:4] for r in case["pairwise"]],
                [float(r[4]) for r in case["pairwise"]],
            )
            problem = Problem.from_terms(unary, pairs, costs, unmatched_cost=case["unmatched_cost"])
            return solve(problem, method=method)

        for method in "auto", "gm", "amcf", "amp":
            if "error" in case["expect"]:
                with pytest.raises(ValueError, match=case["expect"]["error"].split(": ")[-1]):
                    run(method)
            else:
                result = run(method)
                assert result.status == "optimal", case["id"]
                assert math.isclose(result.energy, case["expect"]["energy"], rel_tol=1e-12), case[
                    "id"
                ]


@pytest.mark.parametrize(
    "name",
    [
        "hotel/hotel1.dd.xz",
        "hotel/hotel13.dd.xz",
        "house-dense/house-dense1.dd.xz",
        "house-sparse/house-sparse1.dd.xz",
        "car/car3.dd.xz",
        "car/car28.dd.xz",
        "motor/motor14.dd.xz",
        "original/motor1.dd.xz",
        "original/opengm1.dd.xz",
        "caltech-small/caltech-small18.dd.xz",
        "caltech-small/caltech-small3.dd.xz",
        "caltech-large/caltech-large6.dd.xz",
        "worms-like/worms-like7.dd.xz",
        "worms-like/worms-like9.dd.xz",
        "pairs-like/pairs-like1.dd.xz",
        "qaplib/chr15a.dat",
    ],
)
def test_known_optima_are_proven(shared, name):
    with shared("data/instances/reference.csv").open() as file:
        known = {f"{r['family']}/{r['instance']}": r["best_known"] for r in csv.DictReader(file)}
    result = solve(read(shared(f"data/instances/{name}")))
    assert result.status == "optimal"
    assert result.energy == pytest.approx(float(known[name.split(".")[0]]), abs=0.01)
