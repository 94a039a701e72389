"""The settings of each network and its training. The defaults are the model."""

from dataclasses import dataclass, fields, replace
from typing import Any, ClassVar, Literal

from typing_extensions import Self

_POSITIVE = ("temperature", "reach")  # as are all whole numbers
_SHARES = (
    "dropout",
    "hidden_dropout",
    "learning_rate",
    "backbone_rate",
    "frozen_share",
    "weight_decay",
    "held_out",
)
_VIEWS_PER_OBJECT, _MOST_VIEWS = 6, 1000  # these four are of the recipe for labs
_OBJECTS_PER_EPOCH, _MOST_EPOCHS = 25, 12


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """What both networks have. Where no default is given, each has its own."""

    network: ClassVar[str]  # its name in a run's folder
    heat_maps: ClassVar[bool]  # nodes are located in the image; otherwise, points are convolved
    zoom, clear_lead, shape_weight = False, 0.0, 0.0  # these need heat maps

    backbone: str  # a name on the Hugging Face hub, or a folder
    size: int  # of the square that the backbone sees, in pixels
    layers: int = 1000  # the most that a vision transformer keeps; its later ones are dropped
    earlier_layer: int  # how far before the last layer the other feature map is taken
    width: int
    dropout: float = 0.6  # of the backbone's features
    class_embedding: bool = True
    delaunay: bool  # otherwise, edges join all points, or the nearest of very many
    edge_learning: bool = True
    outlier_handling: bool = True
    hard_filter: bool  # drop points by their energy; otherwise the solver weighs them

    temperature: float = 1.0
    inlier_margin: float
    outlier_margin: float
    threshold: float  # on the energy. Calibration replaces this and the next two.
    edge_weight: float
    complete_bonus: float = 0.0  # for finding every keypoint, since many images hide none
    clean_bonus: float  # for matching every point, since many images have no outlier at all

    epochs: int
    steps: int  # per epoch
    pairs: int = 4  # per step and process
    learning_rate: float
    backbone_rate: float = 0.0  # 0 freezes the backbone
    frozen_share: float = 0.5  # of the backbone's layers, the earliest, stay as they are anyway
    weight_decay: float
    distortion: float = 1.0  # how far views are turned, stretched and shifted
    views: int  # cached on a CPU, over all images; each gets from 2 to 20
    fresh_views: bool = True  # a GPU draws new views for every step; otherwise it caches them too
    held_out: float  # the share of the training images that calibration uses
    easy_f1: float  # a small set that soon scores more on those gets half the epochs

    def __post_init__(self) -> None:
        for field in fields(self):
            name, value, kind = field.name, getattr(self, field.name), type(field.default)
            if type(value) is not kind and (kind, type(value)) != (float, int):
                raise ValueError(f"{name} must be of type {kind.__name__}, not {value!r}")
            if kind in (int, float) and not abs(value) <= 1e6:
                raise ValueError(f"{name} must be at most a million, not {value}")
            if (kind is int or name in _POSITIVE) and value <= 0:
                raise ValueError(f"{name} must be positive, not {value}")
            if name in _SHARES and not 0 <= value < 1:
                raise ValueError(f"{name} must be from 0 up to 1, not {value}")
        if not (32 <= self.size <= 2048 and self.width <= 2048):
            raise ValueError("size must be from 32 to 2048, and width at most 2048")
        if not 0 <= self.distortion <= 4:
            raise ValueError(f"distortion must be from 0 to 4, not {self.distortion}")

    @property
    def outliers(self) -> Literal["ignored", "filtered", "priced"]:
        if not self.outlier_handling:
            return "ignored"
        return "filtered" if self.hard_filter else "priced"

    def changed(self, settings: dict[str, Any]) -> Self:
        names = [field.name for field in fields(self)]
        if unknown := sorted(set(settings) - set(names)):
            raise ValueError(
                f"the {self.network} network has no setting {unknown[0]!r}, only {', '.join(names)}"
            )
        return replace(self, **settings)


@dataclass(frozen=True, kw_only=True)
class HeatMapRecipe(Recipe):
    network = "heatmap"
    heat_maps = True

    zoom: bool = True  # a fine pass, on a close-up
    clear_lead: float = 1.0  # the log-odds at which labels need no fine pass; 0 always takes it
    shape_weight: float = 0.5  # of a labeling's fit to the class's shapes; calibration may drop it

    backbone: str = "facebook/dinov2-small"
    size: int = 336
    earlier_layer: int = 3
    width: int = 128
    delaunay: bool = False
    hard_filter: bool = False
    inlier_margin: float = 0.0
    outlier_margin: float = 0.0
    threshold: float = -2.0
    edge_weight: float = 0.05
    complete_bonus: float = 4.0
    clean_bonus: float = 5.0
    epochs: int = 8
    steps: int = 200
    learning_rate: float = 3e-3
    weight_decay: float = 0.3
    views: int = 2000
    held_out: float = 0.2
    easy_f1: float = 95.0


@dataclass(frozen=True, kw_only=True)
class PaperRecipe(Recipe):
    network = "paper"
    heat_maps = False

    hidden_dropout: float = 0.3  # inside the network
    equal_maps: bool = True  # both feature maps are scaled alike
    reach: float = 0.2  # of the splines, as a share of the frame; longer offsets count as this long
    edge_geometry: bool = False  # an edge is its offset and the class; otherwise, its two ends

    backbone: str = "microsoft/resnet-50"
    size: int = 256
    earlier_layer: int = 1
    width: int = 64
    delaunay: bool = True
    hard_filter: bool = True
    inlier_margin: float = -6.0
    outlier_margin: float = -3.0
    threshold: float = -4.5
    edge_weight: float = 0.05
    clean_bonus: float = 0.0
    epochs: int = 15
    steps: int = 160
    learning_rate: float = 2e-3
    weight_decay: float = 0.1
    views: int = 1000
    held_out: float = 0.2
    easy_f1: float = 100.0


NETWORKS = {recipe.network: recipe for recipe in (HeatMapRecipe(), PaperRecipe())}
RECIPES: dict[str, Recipe] = {
    "best": HeatMapRecipe(),
    "large": HeatMapRecipe(backbone="facebook/dinov2-base", views=1000),
    "paper": PaperRecipe(),
    # Pictures of one kind of specimen, taken in one way, need less to be learned than photographs.
    "lab": HeatMapRecipe(
        size=252,
        layers=9,
        dropout=0.3,
        epochs=4,
        steps=100,
        pairs=2,
        learning_rate=6e-3,
        views=120,
        held_out=0.0,
    ),
}


def lab_recipe(objects: int) -> Recipe:
    """More training objects get more views and epochs, up to a limit."""
    least = RECIPES["lab"]
    views = min(max(least.views, _VIEWS_PER_OBJECT * objects), _MOST_VIEWS)
    epochs = min(least.epochs + objects // _OBJECTS_PER_EPOCH, _MOST_EPOCHS)
    return replace(least, views=views, epochs=epochs)
