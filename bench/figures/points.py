"""Point sets: the nuclei of worms, and generated ones. Times are CPU seconds on one thread."""

from collections.abc import Iterator
from functools import partial
from itertools import product
from statistics import fmean, median

import numpy as np

from ugm_solver import Problem, match_points, solve

from .. import worms
from ..plain_atlas import PlainAtlas
from ..points import LAYOUTS, Scene, f1, scattered
from .measuring import Bench, Figure, count, cpu_timed, share, times


def naming_cells(bench: Bench) -> Iterator[Figure]:
    """Atlas beside a plain atlas on the nuclei of worms. Draws worms.png."""
    data = worms.load(bench.path("labs/rapcat/nuclei.csv.xz"))
    clean = [animal.without_clutter() for animal in data.test]
    learning, atlas = cpu_timed(partial(worms.by_atlas, data.training))
    yield Figure("Atlas: learning", learning, "s")
    plain = PlainAtlas(data.training).label
    rows = {
        "Atlas": (atlas, clean),
        "the plain atlas": (plain, clean),
        "Atlas, with clutter": (atlas, data.test),
        "the plain atlas, with clutter": (plain, data.test),
    }
    for name, (label, animals) in rows.items():
        score = worms.score(label, animals)
        yield share(f"{name}: right", score.right.mean())
        yield share(f"{name}: right in the worst animal", score.right.min())
        yield from times(name, score.seconds.tolist())
        yield count(f"{name}: proven", score.proven)
        if sure := score.sure.sum():
            yield share(f"{name}: right above 0.99", score.sure_and_right.sum() / sure)
    worms.picture(data, data.test[0], bench.out / "worms.png")


def point_sets(bench: Bench) -> Iterator[Figure]:
    """from_points and its solve, on five pairs of sets for each kind of scene."""
    scenes = {
        "30 points, rigid": Scene(30, 2),
        "30 points, similarity, bent": Scene(30, 2, "similarity", bend=0.5),
        "200 points among as many outliers": Scene(200, 2, outliers=1, noise=0.02),
        "200 points, only bent": Scene(200, 2, "none", bend=1.5),
        "200 points in 3-D, rigid, bent": Scene(200, 3, bend=1),
        "200 points, affine, bent": Scene(200, 2, "affine", bend=1),
        "200 points in 3-D, affine, mirrored": Scene(200, 3, "affine", mirror=True),
        "5,000 points, rigid": Scene(5000, 2),
        "5,000 points in 3-D, similarity": Scene(5000, 3, "similarity"),
    }
    for name, scene in scenes.items():
        scores, seconds, proven = [], [], []
        for first, second, truth in map(scene.drawn, range(100, 105)):
            build = partial(Problem.from_points, first, second, motion=scene.motion)
            building, problem = cpu_timed(build)
            solving, result = cpu_timed(partial(solve, problem, threads=1))
            scores.append(f1(result.labels, truth))
            seconds.append(building + solving)
            proven.append(result.status == "optimal")
        yield share(f"{name}: mean F1", fmean(scores))
        yield share(f"{name}: least F1", min(scores))
        yield Figure(f"{name}: median time", median(seconds), "s")
        yield count(f"{name}: proven", proven)


def unrelated_sets(bench: Bench) -> Iterator[Figure]:
    """How often match_points matches sets of 3 to 60 points that have nothing in common."""
    rng, sizes = np.random.default_rng(7100), (3, 4, 6, 10, 20, 60)
    found = (
        match_points(*(scattered(rng, layout, n, d) for _ in "12"), motion=motion)
        for layout, n, d, motion in product(
            LAYOUTS, sizes, (2, 3), ("rigid", "similarity", "affine", "none")
        )
    )
    yield count("pairs with matches", ((each.labels >= 0).any() for each in found))


MEASUREMENTS = naming_cells, point_sets, unrelated_sets
