"""Which keypoints change places in a mirror, judged by their names."""

import re
from collections.abc import Sequence

_SIDES = re.compile("left|right")


def mirror_of(names: Sequence[str]) -> tuple[int, ...] | None:
    """Swaps "left eye" with "right eye", or "L_Wing" with "R_Wing". None if no name has a side."""
    other = {"left": "right", "right": "left", "l": "r", "r": "l"}
    spaced = (_SIDES.sub(r" \g<0> ", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", n).lower()) for n in names)
    words = [tuple(re.findall(r"[a-z]+|\d+", name)) for name in spaced]
    swapped = [tuple(other.get(word, word) for word in name) for name in words]
    if swapped == words or set(swapped) != set(words) or len(set(words)) < len(words):
        return None
    return tuple(map(words.index, swapped))
