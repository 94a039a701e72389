"""Every setting of a model and its training."""

from dataclasses import dataclass, fields, replace
from typing import Any, Literal


@dataclass(frozen=True)
class Recipe:
    """A stored run takes the default for any field that it lacks, so a new field's default must
    keep the behaviour that there was without it."""

    backbone: str = "facebook/dinov2-small"  # a name on the Hugging Face hub, or a folder
    size: int = 336  # of the square that the backbone sees, in pixels
    layers: int = 1000  # the most that a vision transformer keeps; its later ones are dropped
    earlier_layer: int = 3  # how far before the last layer the other feature map is taken
    width: int = 128
    dropout: float = 0.6  # of the backbone's features
    hidden_dropout: float = 0.0  # inside the network that convolves points
    heat_maps: bool = True  # nodes are located in the image; otherwise, points are convolved
    zoom: bool = True  # heat maps take a second look, at a close-up
    clear_lead: float = 0.0  # the log-odds at which labels need no second look; 0 always takes it
    equal_maps: bool = False  # convolved points scale both feature maps alike; heat maps always do
    reach: float = 0.5  # of the splines, as a share of the frame; longer offsets count as this long
    class_embedding: bool = True
    delaunay: bool = False  # otherwise, edges join all points, or the nearest of very many
    edge_geometry: bool = True  # an edge is its offset and the class; otherwise, its two ends
    edge_learning: bool = True
    outlier_handling: bool = True
    hard_filter: bool = False  # drop points by their energy; otherwise the solver weighs them

    temperature: float = 1.0
    inlier_margin: float = 0.0
    outlier_margin: float = 0.0
    threshold: float = -1.0  # on the energy. Calibration replaces this and the next two.
    edge_weight: float = 0.1
    complete_bonus: float = 0.0  # for finding every keypoint, since many images hide none
    clean_bonus: float = 5.0  # for matching every point, since many images have no outlier at all

    epochs: int = 8
    steps: int = 200  # per epoch
    pairs: int = 4  # per step and process
    learning_rate: float = 3e-3
    backbone_rate: float = 0.0  # 0 freezes the backbone
    frozen_share: float = 0.5  # of the backbone's layers, the earliest, stay as they are anyway
    weight_decay: float = 0.3
    distortion: float = 1.0  # how far views are turned, stretched and shifted
    views: int = 2000  # cached on a CPU, over all images; each gets from 2 to 20
    fresh_views: bool = True  # a GPU draws new views for every step; otherwise it caches them too
    held_out: float = 0.2  # the share of the training images that calibration uses
    easy_f1: float = 100.0  # a small set that soon scores more on those gets half the epochs

    def __post_init__(self) -> None:
        for field in fields(self):
            value, kind = getattr(self, field.name), type(field.default)
            if type(value) is not kind and (kind, type(value)) != (float, int):
                raise ValueError(f"{field.name} must be of type {kind.__name__}, not {value!r}")
            if kind in (int, float) and not abs(value) <= 1e6:
                raise ValueError(f"{field.name} must be at most a million, not {value}")
            if (kind is int or field.name in ("temperature", "reach")) and value <= 0:
                raise ValueError(f"{field.name} must be positive, not {value}")
        for name in (
            "dropout",
            "hidden_dropout",
            "learning_rate",
            "backbone_rate",
            "frozen_share",
            "weight_decay",
            "held_out",
        ):
            if not 0 <= getattr(self, name) < 1:
                raise ValueError(f"{name} must be from 0 up to 1, not {getattr(self, name)}")
        if not (32 <= self.size <= 2048 and self.width <= 2048):
            raise ValueError("size must be from 32 to 2048, and width at most 2048")
        if not 0 <= self.distortion <= 4:
            raise ValueError(f"distortion must be from 0 to 4, not {self.distortion}")
        if self.heat_maps and not self.edge_geometry:
            raise ValueError("heat_maps needs edge_geometry, since it gives points no features")
        if self.zoom and not self.heat_maps:
            raise ValueError("zoom needs heat_maps, to know where to look; set zoom=false too")

    @property
    def outliers(self) -> Literal["ignored", "filtered", "priced"]:
        if not self.outlier_handling:
            return "ignored"
        return "filtered" if self.hard_filter else "priced"

    def changed(self, settings: dict[str, Any]) -> "Recipe":
        names = [field.name for field in fields(self)]
        if unknown := sorted(set(settings) - set(names)):
            raise ValueError(f"there is no setting {unknown[0]!r}; there are {', '.join(names)}")
        return replace(self, **settings)


RECIPES = {
    "best": Recipe(clear_lead=1.0, easy_f1=95.0),
    "paper": Recipe(
        backbone="microsoft/resnet-50",
        size=256,
        earlier_layer=1,
        width=64,
        hidden_dropout=0.3,
        heat_maps=False,
        zoom=False,
        equal_maps=True,
        reach=0.2,
        delaunay=True,
        edge_geometry=False,
        hard_filter=True,
        inlier_margin=-6.0,
        outlier_margin=-3.0,
        threshold=-2.0,
        edge_weight=0.05,
        clean_bonus=0.0,
        epochs=15,
        steps=160,
        learning_rate=2e-3,
        weight_decay=0.1,
        views=1000,
        held_out=0.0,
    ),
}
