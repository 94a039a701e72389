"""Classes that are added to a finished run."""

import shutil
from dataclasses import replace

from ugm import Matcher
from ugm.data.samples import by_category
from ugm.training.adding import add_class

from .lab import Lab, Row


def new_classes(lab: Lab) -> str:
    """The second class is left out of a run, and then added to it."""
    name, group = list(by_category(lab.data.train).items())[1]
    old = [sample for sample in lab.data.train if sample.category != name]
    views = lab.best.views * len(old) // len(lab.data.train) + 1  # as many for each image
    base = lab.trained("base", lab.best.changed({"views": views}), old)
    run = replace(base.run, folder=lab.out / "runs" / "added")
    shutil.copytree(base.run.folder, run.folder, dirs_exist_ok=True)
    if not run.added(name).exists():
        add_class(Matcher(run, lab.device), group)
    rows: list[Row] = []
    for when, matcher in ("before", base), ("after", lab.opened(run)):
        for which, new in (name, True), ("the other classes", False):
            objects = [sample for sample in lab.data.test if (sample.category == name) == new]
            rows.append((f"{which}, {when}", lab.f1(matcher, objects)))
    return lab.table("F1", rows)
