"""Which keypoints change places in a mirror, judged by their names."""

import re
from collections.abc import Iterator, Sequence

_Words = tuple[str, ...]

_PAIRS = """left/right l/r lt/rt lft/rgt lf/rf lh/rh lb/rb fl/fr hl/hr bl/br tl/tr sinister/dexter
    links/rechts linker/rechter linke/rechte linkes/rechtes gauche/droit
    izquierdo/derecho izquierda/derecha sinistro/destro sinistra/destra 左/右"""
_SIDES = [tuple(pair.split("/")) for pair in _PAIRS.split()]
_OTHER = {a: b for pair in _SIDES for a, b in (pair, pair[::-1])}
_GLUED = re.compile(
    "(?<!c)left|(?<!b)(?<!up)right|[左右]"
)  # but "cleft" and "upright" have no side
_BETWEEN_WORDS = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")


def _words(name: str) -> _Words:
    spaced = _GLUED.sub(r" \g<0> ", _BETWEEN_WORDS.sub(" ", name).casefold())
    words = re.findall(r"[^\W\d_]+|\d+", spaced)
    return tuple("droit" if word == "droite" else word for word in words)


def _mirrored(name: _Words) -> Iterator[_Words]:
    """What its partner may be called, the likeliest first."""
    if any(word in _OTHER for word in name):
        yield tuple(_OTHER.get(word, word) for word in name)
        return
    for k, word in enumerate(name):  # a single letter that is glued on, as in "leye" or "earr"
        for at in 0, len(word) - 1:
            if word[at] in "lr":
                yield (*name[:k], word[:at] + _OTHER[word[at]] + word[at + 1 :], *name[k + 1 :])


def mirror_of(names: Sequence[str]) -> tuple[int, ...] | None:
    """Swaps "leftear" with "rightear", "L_Wing" with "R_Wing", or "pawFL" with "pawFR".

    None if no name has a side, or if one has no partner: then a mirror shows no keypoint there.
    """
    words = [_words(name[:200]) for name in names]
    index = {name: k for k, name in enumerate(words)}
    mirror = []
    for k, name in enumerate(words):
        partner = next((index[other] for other in _mirrored(name) if other in index), None)
        if partner is None and any(word in _OTHER for word in name):
            return None
        mirror.append(k if partner is None else partner)
    same = list(range(len(words)))
    if len(index) < len(words) or mirror == same or [mirror[k] for k in mirror] != same:
        return None
    return tuple(mirror)
