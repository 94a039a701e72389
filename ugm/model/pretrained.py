"""Loads and saves backbones through `transformers`."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import transformers
from huggingface_hub import hf_hub_download, try_to_load_from_cache
from huggingface_hub.errors import EntryNotFoundError
from safetensors import SafetensorError

from ..io.files import replacing

_COLOURS, _WEIGHTS = "preprocessor_config.json", "model.safetensors"
# Backbones of ConvNeXt and Swin add a norm to each map, which their classifiers' weights lack.
_ADDED = "hidden_states_norms."


class Colours(NamedTuple):
    """Of red, green and blue in the backbone's training images. These are ImageNet's."""

    image_mean: tuple[float, ...] = (0.485, 0.456, 0.406)
    image_std: tuple[float, ...] = (0.229, 0.224, 0.225)


@contextmanager
def _quietly() -> Iterator[None]:
    logging: Any = transformers.logging
    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()


def _fetch(name: str) -> None:
    """With the hub's progress bar, which `_quietly` would hide. A log gets only the line."""
    if not Path(name).is_dir() and try_to_load_from_cache(name, _WEIGHTS) is None:
        print(f"Downloading the backbone {name}.", file=sys.stderr)
        with suppress(EntryNotFoundError):  # its weights may be in several files
            hf_hub_download(name, _WEIGHTS)


def _network(name: str, earlier_layer: int, layers: int | None) -> Any:
    config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
    if type(config) not in transformers.MODEL_FOR_BACKBONE_MAPPING:
        raise ValueError(f"a {config.model_type} model gives no feature maps")
    if config.model_type == "resnet":  # the last map is taken early in the last stage
        config.depths = [*config.depths[:-1], 1]
    elif layers and not hasattr(config, "depths") and hasattr(config, "num_hidden_layers"):
        config.num_hidden_layers = min(layers, config.num_hidden_layers)
        config.stage_names = config.stage_names[: config.num_hidden_layers + 1]
    stages = config.stage_names
    config.out_features = [stages[max(0, len(stages) - 1 - earlier_layer)], stages[-1]]
    # AutoBackbone would ask the hub about the name, even about a folder's.
    kind: Any = transformers.MODEL_FOR_BACKBONE_MAPPING[type(config)]
    _fetch(name)
    with _quietly():
        net, report = kind.from_pretrained(
            name, config=config, use_safetensors=True, output_loading_info=True
        )
    if missing := [key for key in report["missing_keys"] if _ADDED not in key]:
        raise ValueError(f"the weights of this {config.model_type} model lack {min(missing)}")
    return net.float().eval().requires_grad_(False)


def _colours(name: str) -> Colours:
    try:
        path = Path(name, _COLOURS) if Path(name).is_dir() else hf_hub_download(name, _COLOURS)
        notes = json.loads(Path(path).read_bytes())
    except (FileNotFoundError, EntryNotFoundError):
        return Colours()
    if not notes.get("do_normalize", True):
        return Colours((0.0,) * 3, (1.0,) * 3)
    given = (notes.get(key) or usual for key, usual in Colours()._asdict().items())
    return Colours(*(tuple(np.full(3, values, float).tolist()) for values in given))


def load(name: str, earlier_layer: int, layers: int | None) -> tuple[Any, Colours]:
    try:
        return _network(name, earlier_layer, layers), _colours(name)
    except Exception as error:  # the hub's, safetensors' and transformers' have no common base
        raise ValueError(
            f"cannot load the backbone {name}: {error}\n"
            "A backbone is a name on the Hugging Face hub, or a folder with config.json and "
            "model.safetensors."
        ) from error


def save(net: Any, colours: Colours, folder: Path) -> None:
    try:
        with _quietly():
            net.save_pretrained(folder)
    except (SafetensorError, OSError) as error:
        raise OSError(f"cannot write the backbone into {folder}: {error}") from None
    with replacing(folder / _COLOURS) as path:
        path.write_text(json.dumps(colours._asdict()))
