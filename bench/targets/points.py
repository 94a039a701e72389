"""Naming the cells of worms from raw coordinates, on one thread."""

from collections.abc import Iterator

from .. import worms
from ..plain_atlas import PlainAtlas
from .row import Bench, Row


def naming_cells(bench: Bench) -> Iterator[Row]:
    if bench.nuclei is None:
        raise ValueError("the targets for naming cells need --nuclei")
    data = worms.load(bench.nuclei)
    clean = [animal.without_clutter() for animal in data.test]
    atlas, plain = worms.by_atlas(data.training), PlainAtlas(data.training).label
    for work, animals, share in ("cells alone", clean, 0.97), ("with clutter", data.test, 0.75):
        ours, theirs = worms.score(atlas, animals), worms.score(plain, animals)
        yield Row(f"Atlas, {work}", f"{share:.0%} right", str(ours), ours.right.mean() >= share)
        yield Row(f"a plain atlas, {work}", "none", str(theirs), None)
        if animals is clean:
            slowest, ratio = float(ours.seconds.max()), ours.seconds.sum() / theirs.seconds.sum()
            measured = f"{slowest:.2f} s; in all {ratio:.1f}x the plain atlas's time"
            yield Row(f"Atlas, {work}, the slowest animal", "0.5 s", measured, slowest <= 0.5)
    one = worms.score(worms.by_one_worm(data, "affine"), clean)
    yield Row("from_points, from one worm", "70% right", str(one), one.right.mean() >= 0.7)
