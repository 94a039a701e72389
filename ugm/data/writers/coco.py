"""Writes COCO's keypoint JSON."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ...io.images import image_size
from ..landmarks import DECIMALS, Landmarks


def write(objects: Sequence[Landmarks], path: Path) -> str:
    images: dict[str, dict[str, Any]] = {}
    classes: dict[tuple[str, ...], dict[str, Any]] = {}
    notes: list[dict[str, Any]] = []
    for each in objects:
        if (name := each.image_from(path)) not in images:
            width, height = each.size or image_size(each.image or name)
            images[name] = {"id": len(images) + 1, "file_name": name}
            images[name] |= {"width": int(width), "height": int(height)}
        kind = {"id": len(classes) + 1, "name": each.category, "keypoints": list(each.labels)}
        kind = classes.setdefault((each.category, *each.labels), kind | {"skeleton": []})
        seen = each.points[each.seen]
        box = each.box or ((*seen.min(0), *np.ptp(seen, axis=0)) if len(seen) else (0, 0, 0, 0))
        rows = zip(each.points.round(DECIMALS).tolist(), each.seen, strict=True)
        note = {
            "id": len(notes) + 1,
            "image_id": images[name]["id"],
            "category_id": kind["id"],
            "keypoints": [value for xy, on in rows for value in ([*xy, 2] if on else [0, 0, 0])],
            "num_keypoints": len(seen),
            "bbox": [round(float(value), DECIMALS) for value in box],
            "area": round(float(box[2] * box[3]), DECIMALS),
            "iscrowd": 0,
        }
        if each.confidence is not None:
            note["keypoint_scores"] = np.nan_to_num(each.confidence).round(DECIMALS).tolist()
        notes.append(note)
    data = {"images": [*images.values()], "categories": [*classes.values()], "annotations": notes}
    return json.dumps({"info": {}, "licenses": [], **data}) + "\n"
