"""What each part of the default method gives."""

from ugm.evaluation.protocol import Setting

from .lab import Lab, Row, altered, panels
from .neighbours import nearest_neighbours

_PARTS = {
    "outlier handling": "outlier_handling",
    "edge learning": "edge_learning",
    "class embedding": "class_embedding",
}
# The settings that measured best for the spline network with the outliers left to the solver.
_SPLINES = {
    "edge_geometry": True,
    "equal_maps": False,
    "reach": 0.5,
    "hidden_dropout": 0.0,
    "dropout": 0.3,
    "weight_decay": 0.1,
    "threshold": 3.0,
}


def ablations(lab: Lab) -> str:
    rows: list[Row] = [("best", lab.f1(lab.trained("best", lab.best)))]
    for part, key in [*_PARTS.items(), ("close-up", "zoom"), ("shape model", "shape_weight")]:
        if key == "class_embedding":
            matcher = lab.trained(f"best-no-{key}", lab.best.changed({key: False}))
        else:  # the heat maps' loss does not involve these, so one run serves
            matcher = altered(
                lab.trained("best", lab.best), **{key: 0.0 if key == "shape_weight" else False}
            )
        rows.append((f"best, no {part}", lab.f1(matcher)))
    shared = {name: value for name, value in vars(lab.best).items() if name in vars(lab.paper)}
    recipe = lab.paper.changed(shared | _SPLINES | {"views": lab.best.views // 2})
    splines = lab.trained("splines", recipe)
    rows.append(("best, splines for heat maps", lab.f1(splines)))
    baseline = [
        nearest_neighbours(splines.heads[0], lab.data.test, setting, lab.pairs)
        for setting in lab.settings.values()
    ]
    return lab.table("F1", [*rows, ("mutual nearest neighbours", baseline)])


def outliers(lab: Lab) -> str:
    counts, rows = (0, 2, 5, 10, 15, 20), list[Row]()
    settings = [Setting(False, (count, count)) for count in counts]
    figure, (axes,) = panels(1)
    for name, matcher in {
        "best": lab.trained("best", lab.best),
        "best, no outlier handling": altered(lab.trained("best", lab.best), outlier_handling=False),
        "paper": lab.trained("paper", lab.paper),
    }.items():
        rows.append((name, lab.f1(matcher, settings=settings)))
        axes.plot(counts, rows[-1][1], "o-", label=name)
    axes.set(xlabel="outliers per image", ylabel="F1 (%)", title=lab.name, xticks=counts)
    axes.legend()
    lab.save(figure, "outliers")
    return lab.table("F1 at this many outliers", rows, list(map(str, counts)))
